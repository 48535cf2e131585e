// The file is in words of 8 bytes: a checksum that starts from the origin, and then each key, size and padded result.

#include "clones/memo.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/version.h"

namespace cognate::clones {
namespace {

constexpr size_t kWord = sizeof(uint64_t);

size_t count_words(size_t bytes) { return (bytes + kWord - 1) / kWord; }

uint64_t take_word(std::string_view& bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes.data(), kWord);
  bytes.remove_prefix(kWord);
  return word;
}

void append_word(std::string& bytes, uint64_t word) { bytes.append(reinterpret_cast<const char*>(&word), kWord); }

}  // namespace

Memo::Memo(fs::path path, uint64_t origin) : path_(std::move(path)), origin_(hash_bytes(version(), origin)) {
  std::error_code missing;
  if (!fs::is_regular_file(path_, missing) || fs::file_size(path_) < kWord || ::access(path_.c_str(), R_OK) != 0)
    return;
  mapping_ = std::make_unique<Mapping>(File(path_, O_RDONLY));
  read(mapping_->bytes());
}

void Memo::read(std::string_view bytes) {
  if (const uint64_t checksum = take_word(bytes); checksum != hash_bytes(bytes, origin_)) return;
  while (bytes.size() >= 2 * kWord) {
    const uint64_t key = take_word(bytes);
    const std::string_view result = bytes.substr(kWord).substr(0, *reinterpret_cast<const uint64_t*>(bytes.data()));
    entries_[key] = {result};
    bytes.remove_prefix(std::min(bytes.size(), kWord * (1 + count_words(result.size()))));
  }
}

void Memo::put_bytes(uint64_t key, std::string_view bytes) {
  char* room = reinterpret_cast<char*>(added_.emplace_back(count_words(bytes.size())).data());
  std::ranges::copy(bytes, room);
  entries_[key] = {{room, bytes.size()}, true};
}

void Memo::save() const try {
  if (added_.empty()) return;
  std::string bytes(kWord, '\0');
  for (const auto& [key, entry] : entries_) {
    if (!entry.is_used) continue;
    append_word(bytes, key);
    append_word(bytes, entry.bytes.size());
    bytes.append(entry.bytes).resize(kWord * count_words(bytes.size()));
  }
  const uint64_t checksum = hash_bytes(std::string_view(bytes).substr(kWord), origin_);
  std::memcpy(bytes.data(), &checksum, kWord);
  write_file_atomically(path_, bytes);
} catch (const std::runtime_error& error) {
  spdlog::warn("the comparisons are not saved: {}. To keep them elsewhere, add --index DIR", error.what());
}

}  // namespace cognate::clones
