#pragma once

#include <cstring>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/files.h"

namespace cognate::clones {

/// A file of results by key, which only saves time: one that is damaged or of another origin counts as empty.
class Memo {
 public:
  /// `origin` is a hash of all that decides the results, besides their keys.
  Memo(fs::path path, uint64_t origin);

  /// It lasts as long as this object.
  template <typename Item>
  std::optional<std::span<const Item>> find(uint64_t key) {
    static_assert(alignof(Item) <= kAlignment);
    const auto entry = entries_.find(key);
    if (entry == entries_.end()) return std::nullopt;
    entry->second.is_used = true;
    const std::string_view bytes = entry->second.bytes;
    return std::span(reinterpret_cast<const Item*>(bytes.data()), bytes.size() / sizeof(Item));
  }

  template <typename Item>
  void put(uint64_t key, std::span<const Item> items) {
    put_bytes(key, {reinterpret_cast<const char*>(items.data()), items.size_bytes()});
  }

  /// If anything was put, it writes what was found or put, and drops the rest. A failure is a warning.
  void save() const;

 private:
  static constexpr size_t kAlignment = sizeof(uint64_t);

  struct Entry {
    std::string_view bytes;
    bool is_used = false;
  };

  void read(std::string_view bytes);
  void put_bytes(uint64_t key, std::string_view bytes);

  fs::path path_;
  uint64_t origin_;
  std::unique_ptr<Mapping> mapping_;
  std::deque<std::vector<uint64_t>> added_;
  std::unordered_map<uint64_t, Entry> entries_;
};

}  // namespace cognate::clones
