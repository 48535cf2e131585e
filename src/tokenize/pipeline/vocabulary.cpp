#include "tokenize/pipeline/vocabulary.h"

#include <algorithm>

#include "base/hash.h"

namespace cognate::tokenize {

std::string_view Vocabulary::piece_at(uint32_t entry) const {
  return std::string_view(letters_).substr(starts_[entry], starts_[entry + 1] - starts_[entry]);
}

size_t Vocabulary::slot_of(std::string_view piece) const {
  const size_t mask = slots_.size() - 1;
  size_t slot = hash_bytes(piece) & mask;
  while (slots_[slot] != kFree && piece_at(slots_[slot]) != piece) slot = (slot + 1) & mask;
  return slot;
}

void Vocabulary::add(std::string_view piece, int32_t id) {
  if (find(piece)) return;
  if (2 * (ids_.size() + 1) > slots_.size()) {
    slots_.assign(2 * slots_.size(), kFree);
    for (uint32_t entry = 0; entry < ids_.size(); ++entry) slots_[slot_of(piece_at(entry))] = entry;
  }
  slots_[slot_of(piece)] = static_cast<uint32_t>(ids_.size());
  ids_.push_back(id);
  starts_.push_back(static_cast<uint32_t>(letters_.append(piece).size()));
  longest_piece_ = std::max(longest_piece_, piece.size());
}

std::optional<int32_t> Vocabulary::find(std::string_view piece) const {
  const uint32_t entry = slots_[slot_of(piece)];
  return entry == kFree ? std::nullopt : std::optional(ids_[entry]);
}

}  // namespace cognate::tokenize
