#include "data/sampling/order.h"

#include <algorithm>
#include <bit>

namespace cognate::data {

uint64_t permute(uint64_t index, uint64_t size, const Random& random) {
  // A Feistel network permutes the next power of four; applying it until the value is in range permutes [0, size).
  const int half = std::max(3, (static_cast<int>(std::bit_width(size - 1)) + 1) / 2);
  const uint64_t mask = (uint64_t{1} << half) - 1;
  do {
    Random keys = random;
    for (int round = 0; round < 8; ++round) {
      const uint64_t low = index & mask;
      index = low << half | (((index >> half) ^ Random::mix(low + keys.next())) & mask);
    }
  } while (index >= size);
  return index;
}

ExampleOrder::ExampleOrder(const RecordStore& store, uint64_t seed, bool shuffle, bool read_through)
    : store_(store), random_(Random(seed).with("order")), shuffle_(shuffle), read_through_(read_through) {}

ExampleOrder::Window ExampleOrder::window(uint64_t position) const {
  if (read_through_) return {0, store_.wait_for(UINT64_MAX)};
  const uint64_t length = std::clamp(std::bit_floor(position), kFirstWindow, kLargestWindow);
  const uint64_t start = position / length * length;
  return {start, store_.wait_for(start + length)};
}

ExampleOrder::Place ExampleOrder::at(uint64_t position) const {
  const auto [start, end] = window(position);
  const uint64_t epoch = position / end;
  if (!shuffle_) return {epoch, position % end};
  if (epoch == 0) return {epoch, start + permute(position - start, end - start, random_.with(epoch).with(start))};
  return {epoch, permute(position % end, end, random_.with(epoch))};
}

CorpusMark ExampleOrder::mark(uint64_t positions) const {
  const uint64_t records = positions == 0 ? 0 : window(positions - 1).end;
  return {records, store_.digest(records)};
}

}  // namespace cognate::data
