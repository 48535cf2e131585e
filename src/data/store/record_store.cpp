#include "data/store/record_store.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"

namespace cognate::data {
namespace {

/// Raise it when the layout of the files changes, or what the readers make of a corpus.
constexpr int kCacheVersion = 6;
constexpr size_t kFlushBytes = 1 << 18;

void put(std::string& bytes, uint64_t number) { bytes.append(reinterpret_cast<const char*>(&number), sizeof number); }

void put(std::string& bytes, std::string_view text) {
  put(bytes, text.size());
  bytes += text;
}

uint64_t take_number(std::string_view& bytes) {
  uint64_t number = 0;
  std::memcpy(&number, bytes.data(), sizeof number);
  bytes.remove_prefix(sizeof number);
  return number;
}

std::string take_text(std::string_view& bytes) {
  const uint64_t size = take_number(bytes);
  std::string text(bytes.substr(0, size));
  bytes.remove_prefix(size);
  return text;
}

File open_in(const fs::path& folder, const char* name) {
  make_folder(folder);
  return {folder / name, O_RDWR | O_CREAT};
}

void announce(uint64_t records, int64_t broken) {
  spdlog::info("the corpus holds {}{}", counted(static_cast<int64_t>(records), "example"),
               broken > 0 ? "; " + describe_broken(broken) : "");
}

}  // namespace

RecordStore::RecordStore(CorpusReader reader, const fs::path& folder)
    : reader_(std::move(reader)),
      folder_(folder),
      records_(open_in(folder, "records")),
      index_(open_in(folder, "index")) {
  const uint64_t stamp = reader_->stamp();
  if (reuse(stamp)) return;
  fs::remove(folder_ / "complete");
  fs::resize_file(records_.path(), 0);
  fs::resize_file(index_.path(), 0);
  start([this, stamp](const std::stop_token& stop) { copy(stop, stamp); });
}

RecordStore::RecordStore(const fs::path& folder)
    : folder_(folder), records_(folder / "records", O_RDONLY), index_(folder / "index", O_RDONLY) {
  start([this](const std::stop_token& stop) { follow(stop); });
}

void RecordStore::remove_copy(const fs::path& folder) {
  std::error_code ignored;
  for (const char* name : {"complete", "index", "records"}) fs::remove(folder / name, ignored);
  if (!fs::is_symlink(folder, ignored)) fs::remove(folder, ignored);  // if it is empty
}

void RecordStore::start(std::function<void(const std::stop_token&)> work) {
  thread_ = std::jthread([this, work = std::move(work)](const std::stop_token& stop) {
    try {
      work(stop);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      failure_ = std::current_exception();
      changed_.notify_all();
    }
  });
}

bool RecordStore::reuse(uint64_t stamp) {
  int version = 0;
  uint64_t stored_stamp = 0;
  uint64_t count = 0;
  uint64_t bytes = 0;
  int64_t broken = 0;
  std::ifstream marker(folder_ / "complete");
  if (!(marker >> version >> stored_stamp >> count >> bytes >> broken) || version != kCacheVersion) return false;
  if (stamp == 0 || stamp != stored_stamp) return false;
  if (index_.size() != (count + 1) * sizeof(Entry) || records_.size() != bytes) return false;
  announce(count, broken);
  publish(count, true);
  return true;
}

void RecordStore::copy(const std::stop_token& stop, uint64_t stamp) {
  std::string bytes;
  std::vector<Entry> entries;
  uint64_t written = 0;
  uint64_t count = 0;
  uint64_t digest = 0;
  const auto flush = [&] {
    records_.write(bytes);
    index_.write({reinterpret_cast<const char*>(entries.data()), entries.size() * sizeof(Entry)});
    written += bytes.size();
    count += entries.size();
    bytes.clear();
    entries.clear();
  };
  while (const auto record = reader_->next()) {
    if (stop.stop_requested()) return;
    const size_t start = bytes.size();
    put(bytes, record->source);
    put(bytes, record->file);
    put(bytes, record->line);
    const size_t fields_start = bytes.size();
    for (const auto& [name, values] : record->fields) {
      put(bytes, name);
      put(bytes, values.size());
      for (const std::string& value : values) put(bytes, value);
    }
    const std::string_view all = bytes;
    digest = hash_bytes(all.substr(fields_start), digest);
    uint64_t program_bytes = 0;
    for (const std::string& program : record->programs()) program_bytes += program.size();
    entries.push_back({written + start, all.size() - start, hash_bytes(all.substr(start)), digest,
                       program_bytes / std::max<size_t>(1, record->programs().size())});
    if (bytes.size() < kFlushBytes) continue;
    flush();
    publish(count, false);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [&] { return !lazy_ || wanted_ > count; });
  }
  flush();
  index_.write(std::string(sizeof(Entry), '\0'));
  announce(count, reader_->broken());
  publish(count, true);
  // The files are not synced: a record that a power cut damaged fails its checksum. The folder may have been deleted.
  std::ofstream(folder_ / "complete") << fmt::format("{} {} {} {} {}\n", kCacheVersion, stamp, count, written,
                                                     reader_->broken());
}

void RecordStore::follow(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const uint64_t entries = index_.size() / sizeof(Entry);
    const bool complete = entries > 0 && entry(entries - 1).size == 0;
    publish(entries - (complete ? 1 : 0), complete);
    if (complete) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

void RecordStore::publish(uint64_t count, bool complete) {
  const std::scoped_lock lock(mutex_);
  available_ = count;
  complete_ = complete;
  changed_.notify_all();
}

uint64_t RecordStore::wait_for(uint64_t count) const {
  std::unique_lock lock(mutex_);
  if (count > std::exchange(wanted_, std::max(wanted_, count))) changed_.notify_all();
  changed_.wait(lock, [&] { return failure_ || complete_ || available_ >= count; });
  if (failure_) std::rethrow_exception(failure_);
  return std::min(count, available_);
}

void RecordStore::set_lazy(bool lazy) const {
  const std::scoped_lock lock(mutex_);
  lazy_ = lazy;
  changed_.notify_all();
}

std::optional<uint64_t> RecordStore::size() const {
  const std::scoped_lock lock(mutex_);
  return complete_ ? std::optional(available_) : std::nullopt;
}

RecordStore::Entry RecordStore::entry(uint64_t id) const {
  Entry found{};
  index_.read_at(id * sizeof found, &found, sizeof found);
  return found;
}

uint64_t RecordStore::digest(uint64_t count) const { return count == 0 ? 0 : entry(count - 1).digest; }

Record RecordStore::at(uint64_t id) const {
  const Entry place = entry(id);
  const uint64_t stored = records_.size();
  std::string bytes(place.offset <= stored && place.size <= stored - place.offset ? place.size : 0, '\0');
  if (!bytes.empty()) records_.read_at(place.offset, bytes.data(), bytes.size());
  if (bytes.empty() || hash_bytes(bytes) != place.checksum) {
    throw InputError("{}: the cached copy of the corpus is damaged; delete this folder and resume",
                     printable(folder_.string()));
  }
  std::string_view rest = bytes;
  Record record;
  record.id = id;
  record.source = take_number(rest);
  record.file = take_text(rest);
  record.line = static_cast<int64_t>(take_number(rest));
  while (!rest.empty()) {
    std::vector<std::string>& values = record.fields[take_text(rest)];
    values.resize(take_number(rest));
    for (std::string& value : values) value = take_text(rest);
  }
  return record;
}

}  // namespace cognate::data
