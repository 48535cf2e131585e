#pragma once

#include <cstdint>
#include <optional>

#include "base/files.h"
#include "data/store/record.h"

namespace cognate::data {

/// The same for texts that differ only in the length and kind of their runs of white space, or in their order.
uint64_t hash_without_layout(std::span<const std::string> texts);

/// Finds the first of the records with one hash. It keeps the hashes in a table on disk, so memory does not grow.
class Duplicates {
 public:
  explicit Duplicates(fs::path scratch);

  /// Whether an equal record came before at another place. A record that is read again keeps its place.
  bool is_duplicate(uint64_t hash, uint64_t place);

 private:
  struct Slot {
    uint64_t hash = 0;  // 0 if it is free
    uint64_t place = 0;
  };

  void resize(uint64_t slots);
  /// The place already kept for the slot's hash; if there is none, it stores the slot and gives its own.
  uint64_t claim(const Slot& slot);

  fs::path scratch_;
  std::optional<File> table_;
  uint64_t slots_ = 0;
  uint64_t used_ = 0;
};

}  // namespace cognate::data
