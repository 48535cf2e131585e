#include "hub/download.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <random>
#include <vector>

#include "base/error.h"
#include "base/hash.h"
#include "base/process/console.h"
#include "hub/retries.h"

namespace cognate::hub {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kIncomplete = ".incomplete";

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

/// A download under a name that no other process writes to: the blob's, this machine's, and a random number.
/// It outlives a failure or a kill, and a later download starts from a copy of it. Only one on the same machine does,
/// since a network file system may show another's file with gaps.
class Partial {
 public:
  Partial(const fs::path& blob, std::optional<uint64_t> size)
      : blob_(blob),
        prefix_(fmt::format("{}.{}-", blob.filename().string(), machine())),
        file_(blob.parent_path() / fmt::format("{}{}{}", prefix_, random_name(), kIncomplete),
              O_WRONLY | O_CREAT | O_EXCL) {
    if (size) copy_longest_below(*size);
  }
  Partial(const Partial&) = delete;
  Partial& operator=(const Partial&) = delete;
  ~Partial() {
    std::error_code gone;
    if (!has_news_) fs::remove(file_.path(), gone);
  }

  uint64_t size() const { return file_.size(); }

  void write_at(uint64_t offset, std::string_view bytes) {
    file_.write_at(offset, bytes);
    has_news_ = true;
  }

  void clear() {
    std::error_code gone;
    fs::resize_file(file_.path(), 0, gone);
    has_news_ = false;
  }

  void commit() {
    file_.sync();
    std::error_code error;
    fs::rename(file_.path(), blob_, error);
    // One that finished first has removed this file.
    if (error && !fs::exists(blob_)) throw fs::filesystem_error("cannot finish a download", blob_, error);
    for (const fs::path& other : all_of_this_machine()) fs::remove(other, error);
  }

 private:
  static std::string machine() {
    std::array<char, HOST_NAME_MAX + 1> name{};
    ::gethostname(name.data(), name.size() - 1);
    return to_hex(hash_bytes(name.data())).substr(0, 8);
  }

  static std::string random_name() {
    std::random_device device;
    return fmt::format("{:08x}{:08x}", device(), device());
  }

  std::vector<fs::path> all_of_this_machine() const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::directory_iterator(blob_.parent_path())) {
      const std::string name = entry.path().filename().string();
      if (name.starts_with(prefix_) && name.ends_with(kIncomplete)) found.push_back(entry.path());
    }
    return found;
  }

  void copy_longest_below(uint64_t limit) {
    fs::path longest;
    uint64_t length = 0;
    for (const fs::path& other : all_of_this_machine()) {
      std::error_code gone;
      const uint64_t size = fs::file_size(other, gone);
      if (gone || size <= length || size >= limit) continue;
      longest = other;
      length = size;
    }
    if (length == 0) return;
    try {
      const File source(longest, O_RDONLY);
      std::string block;
      for (uint64_t at = 0; at < length; at += block.size()) {
        block.resize(std::min<uint64_t>(length - at, 1 << 20));
        source.read_at(at, block.data(), block.size());
        file_.write_at(at, block);
      }
    } catch (const InputError&) {  // its own process has finished or cleared it meanwhile
      clear();
    }
  }

  fs::path blob_;
  std::string prefix_;
  File file_;
  bool has_news_ = false;  // bytes that it did not copy
};

}  // namespace

void download(const Environment& environment, const RemoteFile& remote, const fs::path& blob) {
  const std::optional<uint64_t>& size = remote.size;
  if (environment.show_progress) {
    spdlog::info("downloading {} ({:.1f} MB)", remote.subject, static_cast<double>(size.value_or(0)) / 1e6);
  }
  Partial partial(blob, size);
  Meter meter(remote.subject, size);
  uint64_t furthest = partial.size();
  for (Retries retries(environment, remote.subject);;) {
    Response response = get(environment, remote.url, partial.size(), [&](uint64_t at, std::string_view part) {
      if (size && at + part.size() > *size) {
        partial.clear();
        throw std::runtime_error(fmt::format("{} is longer than the hub stated; try again", remote.subject));
      }
      partial.write_at(at, part);
      if (environment.show_progress) meter.show(at + part.size());
    });
    const bool answered = response.failure.empty() && response.status / 100 == 2;
    if (answered && partial.size() == size.value_or(partial.size())) break;
    if (answered || response.status == 416) {
      partial.clear();
      response.failure = "it is shorter than the hub stated";
    }
    if (partial.size() > furthest) retries.note_progress();
    furthest = std::max(furthest, partial.size());
    if (!response.is_passing_fault() || !retries.wait_after(response)) {
      throw std::runtime_error(fmt::format("cannot download {}: {}; try again", remote.subject, response.describe()));
    }
  }
  partial.commit();
}

}  // namespace cognate::hub
