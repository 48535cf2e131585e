#include "hub/repository.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <thread>

#include <set>
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "hub/download.h"
#include "hub/retries.h"

namespace cognate::hub {
namespace {

using namespace std::chrono_literals;

/// Names joined by slashes, none of which leads out of a folder or needs escaping in an address.
bool is_plain_path(std::string_view path) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  };
  return !path.empty() && path.size() <= 200 && std::ranges::all_of(std::views::split(path, '/'), [&](auto name) {
    return !name.empty() && name.front() != '.' && std::ranges::all_of(name, plain);
  });
}

bool is_commit(std::string_view text) {
  return text.size() == 40 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string with_slashes_as(std::string_view text, std::string_view replacement) {
  std::string result;
  for (const char& letter : text) result += letter == '/' ? replacement : std::string_view(&letter, 1);
  return result;
}

std::string blob_name(const Response& response) {
  std::string tag = response.header(response.headers.contains("x-linked-etag") ? "x-linked-etag" : "etag");
  if (tag.starts_with("W/")) tag.erase(0, 2);
  std::erase(tag, '"');
  return tag;
}

std::optional<uint64_t> stated_size(const Response& response) {
  std::string size = response.header("x-linked-size");
  if (size.empty() && response.status == 200) size = response.header("content-length");
  if (size.empty()) return std::nullopt;
  return std::strtoull(size.c_str(), nullptr, 10);
}

/// Spares the bandwidth of a second download, and no more: on some file systems a lock fails, or always succeeds.
void wait_for_lock(File& lock, const std::string& name) try {
  for (int waits = 0; !lock.try_lock(); ++waits) {
    if (waits == 0) spdlog::info("waiting for another process that downloads {}", name);
    std::this_thread::sleep_for(100ms);
  }
} catch (const std::system_error& error) {
  spdlog::debug("{}", error.what());
}

/// Another process may be making the same link.
void link_to(const fs::path& blob, const fs::path& link) {
  if (fs::is_symlink(link) && !fs::exists(link)) fs::remove(link);  // one whose blob is gone
  std::error_code no_links;
  fs::create_symlink(blob.lexically_relative(link.parent_path()), link, no_links);
  if (no_links && !fs::exists(link)) fs::rename(blob, link);
}

}  // namespace

Repository::Repository(std::string address, bool is_data_set, std::string only_file)
    : address_(std::move(address)), is_data_set_(is_data_set), only_file_(std::move(only_file)) {
  const size_t at = address_.find('@');
  id_ = address_.substr(0, at).substr(3);
  const std::string revision = at == std::string::npos ? "main" : address_.substr(at + 1);
  if (!is_plain_path(id_) || std::ranges::count(id_, '/') > 1 || !is_plain_path(revision)) {
    throw InputError("{} is no address of a {}; write hf:owner/name or hf:owner/name@revision", printable(address_),
                     is_data_set_ ? "data set" : "model");
  }
  if (!only_file_.empty() && !is_plain_path(only_file_))
    throw InputError("{} is no plain path of a file; download it, and give its place", printable(only_file_));
  if (is_data_set_) id_.insert(0, "datasets/");
  root_ = environment_.cache / ((is_data_set_ ? "" : "models--") + with_slashes_as(id_, "--"));
  find_commit(revision);
}

std::string Repository::url(const std::string& revision, const std::string& name) const {
  return fmt::format("{}/{}/resolve/{}/{}", environment_.endpoint, id_, with_slashes_as(revision, "%2F"), name);
}

Response Repository::ask_for_list(const std::string& revision) const {
  constexpr size_t kLongestList = 64 << 20;
  const std::string address =
      fmt::format("{}/api/{}/revision/{}", environment_.endpoint, id_, with_slashes_as(revision, "%2F"));
  std::string body;
  Response response = get(environment_, address, 0, [&](uint64_t /*place*/, std::string_view part) {
    if (body.append(part).size() > kLongestList) throw InputError("{} has too many files to list; name one", address_);
  });
  if (response.status != 200 || !response.failure.empty()) return response;
  with_json<SortedJson>(body, address, [&](const SortedJson& facts) {
    const std::string commit = response.headers["x-repo-commit"] = facts.at("sha").get<std::string>();
    std::set<std::string> paths;
    for (const SortedJson& file : facts.at("siblings")) paths.insert(file.at("rfilename").get<std::string>());
    if (is_commit(commit)) write_file_atomically(list_file(commit), SortedJson(paths).dump());
  });
  return response;
}

std::vector<std::string> Repository::list() const {
  if (!fs::exists(list_file(commit_)))
    throw InputError("the cache has no list of the files of {}; name a file, or read it once online", address_);
  return with_json_file<SortedJson>(list_file(commit_),
                                    [](const SortedJson& paths) { return paths.get<std::vector<std::string>>(); });
}

Response Repository::ask_for_commit(const std::string& revision, bool cached) const {
  // The hub names the commit even of a file that is missing, but not every mirror does.
  std::vector<std::string> names{"config.json",     "modules.json", "tokenizer.json",
                                 "tokenizer.model", "vocab.json",   "vocab.txt"};
  if (is_data_set_) names = {only_file_};
  Response response;
  for (const std::string& name : names) {
    Retries retries(environment_, address_);
    do {
      response = name.empty() ? ask_for_list(revision) : head(environment_, url(revision, name));
    } while (response.is_passing_fault() && !cached && !response.unreachable && retries.wait_after(response));
    const std::string code = response.header("x-error-code");
    if (response.status != 404 || response.headers.contains("x-repo-commit")) break;
    if (!code.empty() && code != "EntryNotFound") break;
  }
  return response;
}

void Repository::find_commit(const std::string& revision) {
  const fs::path reference = root_ / "refs" / revision;
  commit_ = fs::is_regular_file(reference) ? read_file(reference, 1024) : revision;
  const bool cached = is_commit(commit_) && fs::is_directory(folder()) && !fs::is_empty(folder());
  if (environment_.offline) {
    reach_ = Reach::kNone;
    if (cached) return;
    throw InputError("{} is not in the cache {}, and HF_HUB_OFFLINE is set; unset it, or give a folder", address_,
                     printable(environment_.cache.string()));
  }
  const Response response = ask_for_commit(revision, cached);
  const std::string commit = response.header("x-repo-commit");
  const bool refused = response.status >= 400 && !(response.status == 404 && is_commit(commit));
  if (response.is_passing_fault() || (cached && refused)) {
    const std::string fault =
        fmt::format("cannot get {} from {}: {}", address_, printable(environment_.endpoint), response.describe());
    if (!cached) throw std::runtime_error(fault + "; check the network and HF_ENDPOINT, or give a folder");
    spdlog::warn("{}; the copy in the cache is used", fault);
    reach_ = response.is_passing_fault() && response.status > 0 ? Reach::kDoubtful : Reach::kNone;
    return;
  }
  if (refused || !is_commit(commit)) {
    throw InputError(
        "{} does not give {} ({}); check the name and HF_ENDPOINT, and if it is private or gated set HF_TOKEN",
        printable(environment_.endpoint), address_, refused ? response.describe() : "it names no commit");
  }
  if (commit != commit_) write_file_atomically(reference, commit);
  commit_ = commit;
}

bool Repository::is_unknown(const std::string& name) const {
  return reach_ == Reach::kNone && !fs::exists(folder() / name) && !fs::exists(absence_mark(name));
}

bool Repository::fetch(const std::string& name) const {
  if (!is_plain_path(name)) throw InputError("{} names the file {}, which is not in it", address_, printable(name));
  const fs::path link = folder() / name;
  if (fs::exists(link)) return true;
  if (fs::exists(absence_mark(name)) || reach_ == Reach::kNone) return false;

  const std::string subject = fmt::format("{} of {}", name, address_);
  Response response;
  Retries retries(environment_, subject);
  do {
    response = head(environment_, url(commit_, name));
  } while (response.is_passing_fault() && retries.wait_after(response));
  if (response.is_passing_fault() && reach_ == Reach::kDoubtful) {
    reach_ = Reach::kNone;
    return false;
  }
  if (response.status == 404) {
    if (response.header("x-repo-commit") == commit_) write_file_atomically(absence_mark(name), "");
    return false;
  }
  const std::string tag = blob_name(response);
  if (!response.failure.empty() || response.status >= 400 || !is_plain_path(tag) ||
      tag.find('/') != std::string::npos) {
    throw std::runtime_error(fmt::format("cannot get {}: {}; try again, and check HF_TOKEN and HF_ENDPOINT", subject,
                                         response.status == 200 ? "it has no ETag" : response.describe()));
  }

  const fs::path blob = root_ / "blobs" / tag;
  const fs::path locks = environment_.cache / ".locks" / root_.filename();
  for (const fs::path& each : {locks, blob.parent_path(), link.parent_path()}) make_folder(each);
  File lock(locks / (tag + ".lock"), O_RDWR | O_CREAT);
  wait_for_lock(lock, name);
  if (fs::exists(link)) return true;
  if (!fs::exists(blob)) download(environment_, {url(commit_, name), subject, stated_size(response)}, blob);
  link_to(blob, link);
  return true;
}

}  // namespace cognate::hub
