#include "data/readers/duplicates.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/hash.h"

namespace cognate::data {
constexpr uint64_t kFirstSlots = 1 << 12;

uint64_t hash_without_layout(std::span<const std::string> texts) {
  uint64_t sum = 0;
  std::string text;
  for (const std::string& program : texts) {
    text = " ";
    for (const char letter : program) {
      const bool space = letter == ' ' || (letter >= '\t' && letter <= '\r');
      if (!space || text.back() != ' ') text += space ? ' ' : letter;
    }
    if (text.back() == ' ') text.pop_back();
    sum += hash_bytes(text);
  }
  return sum;
}

Duplicates::Duplicates(fs::path scratch) : scratch_(std::move(scratch)) {}

bool Duplicates::is_duplicate(uint64_t hash, uint64_t place) {
  if (2 * used_ >= slots_) resize(std::max(kFirstSlots, 4 * slots_));
  return claim({std::max<uint64_t>(hash, 1), place}) != place;
}

void Duplicates::resize(uint64_t slots) {
  const std::optional<File> old = std::move(table_);
  const uint64_t old_slots = std::exchange(slots_, slots);
  table_.emplace(open_nameless_file(scratch_));
  table_->write_at(slots * sizeof(Slot) - 1, std::string(1, '\0'));
  used_ = 0;
  std::vector<Slot> block(kFirstSlots);
  for (uint64_t start = 0; start < old_slots; start += block.size()) {
    old->read_at(start * sizeof(Slot), block.data(), block.size() * sizeof(Slot));
    for (const Slot& slot : block) {
      if (slot.hash != 0) claim(slot);
    }
  }
}

uint64_t Duplicates::claim(const Slot& slot) {
  for (uint64_t at = slot.hash % slots_;; at = (at + 1) % slots_) {
    Slot found;
    table_->read_at(at * sizeof(Slot), &found, sizeof found);
    if (found.hash == slot.hash) return found.place;
    if (found.hash != 0) continue;
    table_->write_at(at * sizeof(Slot), {reinterpret_cast<const char*>(&slot), sizeof slot});
    ++used_;
    return slot.place;
  }
}

}  // namespace cognate::data
