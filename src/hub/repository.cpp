#include "hub/repository.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include <algorithm>
#include <ranges>
#include <thread>

#include "base/console.h"
#include "base/error.h"
#include "base/text.h"
#include "hub/http.h"

namespace cognate::hub {
namespace {

using namespace std::chrono_literals;

constexpr int kTries = 4;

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

/// A line that a terminal redraws; elsewhere, a line of the log every ten seconds.
class Meter {
 public:
  Meter(std::string name, std::optional<uint64_t> size) : name_(std::move(name)), size_(size) {}
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  ~Meter() { show_status(""); }

  void show(uint64_t done) {
    if (watch_.elapsed() < (on_terminal_ ? 100ms : 10s)) return;
    watch_.reset();
    std::string line = fmt::format("{}: {:.0f} MB", name_, static_cast<double>(done) / 1e6);
    if (size_ > 0U) line += fmt::format(" of {:.0f} ({}%)", static_cast<double>(*size_) / 1e6, 100 * done / *size_);
    on_terminal_ ? show_status(line) : spdlog::info("{}", line);
  }

 private:
  std::string name_;
  std::optional<uint64_t> size_;
  bool on_terminal_ = terminal_width() > 0;
  spdlog::stopwatch watch_;
};

}  // namespace

Repository::Repository(std::string address) : address_(std::move(address)) {
  const size_t at = address_.find('@');
  id_ = address_.substr(0, at).substr(3);
  const std::string revision = at == std::string::npos ? "main" : address_.substr(at + 1);
  if (!is_plain_path(id_) || std::ranges::count(id_, '/') > 1 || !is_plain_path(revision)) {
    throw InputError("{} is no address of a model; write hf:owner/name or hf:owner/name@revision", printable(address_));
  }
  root_ = environment_.cache / ("models--" + with_slashes_as(id_, "--"));
  find_commit(revision);
}

std::string Repository::url(const std::string& revision, const std::string& name) const {
  return fmt::format("{}/{}/resolve/{}/{}", environment_.endpoint, id_, with_slashes_as(revision, "%2F"), name);
}

void Repository::find_commit(const std::string& revision) {
  const fs::path reference = root_ / "refs" / revision;
  commit_ = fs::is_regular_file(reference) ? read_file(reference, 1024) : revision;
  const bool cached = is_commit(commit_) && fs::exists(folder() / "config.json");
  if (environment_.offline) {
    if (cached) return;
    throw InputError("{} is not in the cache {}, and HF_HUB_OFFLINE is set; unset it, or give a folder", address_,
                     printable(environment_.cache.string()));
  }
  const Response response = head(environment_, url(revision, "config.json"));
  if (response.is_passing_fault() || (cached && response.status >= 400)) {
    const std::string fault =
        fmt::format("cannot get {} from {}: {}", address_, printable(environment_.endpoint), response.describe());
    if (!cached) throw std::runtime_error(fault + "; check the network and HF_ENDPOINT, or give a folder");
    spdlog::warn("{}; the copy in the cache is used", fault);
    environment_.offline = true;
    return;
  }
  const std::string commit = response.header("x-repo-commit");
  if (response.status >= 400 || !is_commit(commit)) {
    throw InputError(
        "{} gives no config.json for {} ({}); check the name and HF_ENDPOINT, and for a private or gated model set "
        "HF_TOKEN",
        printable(environment_.endpoint), address_, response.describe());
  }
  if (commit != commit_) write_file_atomically(reference, commit);
  commit_ = commit;
}

bool Repository::fetch(const std::string& name) const {
  if (!is_plain_path(name)) throw InputError("{} names the file {}, which is not in it", address_, printable(name));
  const fs::path link = folder() / name;
  const fs::path absent = root_ / ".no_exist" / commit_ / name;
  if (fs::exists(link)) return true;
  if (fs::exists(absent)) return false;
  if (environment_.offline) {
    if (name == "modules.json") {
      spdlog::warn(
          "the cache does not say whether {} has a modules.json, so its pooling is taken as mean; load it once online "
          "to be sure",
          address_);
    }
    return false;
  }

  Response response = head(environment_, url(commit_, name));
  for (int tries = 1; tries < kTries && response.is_passing_fault(); ++tries) {
    std::this_thread::sleep_for(tries * 250ms);
    response = head(environment_, url(commit_, name));
  }
  if (response.status == 404) {
    if (response.header("x-repo-commit") == commit_) write_file_atomically(absent, "");
    return false;
  }
  const std::string tag = blob_name(response);
  if (!response.failure.empty() || response.status >= 400 || !is_plain_path(tag) ||
      tag.find('/') != std::string::npos) {
    throw std::runtime_error(fmt::format("cannot get {} of {}: {}; try again, and check HF_TOKEN and HF_ENDPOINT", name,
                                         address_, response.status == 200 ? "it has no ETag" : response.describe()));
  }

  const fs::path blob = root_ / "blobs" / tag;
  const fs::path locks = environment_.cache / ".locks" / root_.filename();
  for (const fs::path& each : {locks, blob.parent_path(), link.parent_path()}) make_folder(each);
  File lock(locks / (tag + ".lock"), O_RDWR | O_CREAT);
  for (int waits = 0; !lock.try_lock(); ++waits) {
    if (waits == 0) spdlog::info("waiting for another process that downloads {}", name);
    std::this_thread::sleep_for(100ms);
  }
  if (!fs::exists(blob)) download(name, blob, stated_size(response));
  if (fs::exists(link)) return true;
  fs::remove(link);  // one whose blob is gone
  std::error_code no_links;
  fs::create_symlink(blob.lexically_relative(link.parent_path()), link, no_links);
  if (no_links) fs::rename(blob, link);
  return true;
}

void Repository::download(const std::string& name, const fs::path& blob, std::optional<uint64_t> size) const {
  if (environment_.show_progress) {
    spdlog::info("downloading {} of {} ({:.1f} MB)", name, address_, static_cast<double>(size.value_or(0)) / 1e6);
  }
  const fs::path partial = blob.string() + ".incomplete";  // a later call continues it
  File file(partial, O_WRONLY | O_CREAT);
  if (!size || file.size() >= *size) fs::resize_file(partial, 0);
  Meter meter(name, size);
  for (int tries = 1;; ++tries) {
    const uint64_t start = file.size();
    const Response response = get(environment_, url(commit_, name), start, [&](uint64_t at, std::string_view part) {
      if (size && at + part.size() > *size) {
        fs::remove(partial);
        throw std::runtime_error(fmt::format("{} of {} is longer than the hub stated; try again", name, address_));
      }
      file.write_at(at, part);
      if (environment_.show_progress) meter.show(at + part.size());
    });
    const bool answered = response.failure.empty() && response.status / 100 == 2;
    if (answered && file.size() == size.value_or(file.size())) break;
    if (answered || response.status == 416) fs::resize_file(partial, 0);  // not the file that was described
    if (file.size() > start) tries = 0;
    if (tries == kTries || (!answered && !response.is_passing_fault())) {
      throw std::runtime_error(fmt::format("cannot download {} of {}: {}; try again", name, address_,
                                           answered ? "it is shorter than the hub stated" : response.describe()));
    }
    std::this_thread::sleep_for(tries * 250ms);
  }
  file.sync();
  fs::rename(partial, blob);
}

}  // namespace cognate::hub
