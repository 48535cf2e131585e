#include "data/sampling/batching.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace cognate::data {

int64_t Batching::weight(uint64_t id) const {
  // No example outweighs a batch, so that no batch is empty.
  return size_.tokens > 0 ? std::min(size_.tokens, lengths_.tokens(id)) : 1;
}

/// The stretches lie at fixed positions, so that the cursor alone says where a run is.
std::vector<ExampleOrder::Place> Batching::take_arranged(Cursor& cursor, uint64_t end) const {
  constexpr uint64_t kLeastBatches = 64;
  const auto examples = static_cast<uint64_t>(std::llround(examples_per_step()));
  const uint64_t records = order_.store().wait_for(ExampleOrder::kFirstWindow);
  const uint64_t length = std::max(kLeastBatches, (records + examples - 1) / examples) * examples;
  const uint64_t first = cursor.position / length * length;
  const uint64_t last = std::min(end, first + length);
  const std::scoped_lock lock(mutex_);
  if (arranged_.first != first || arranged_.end != last)
    arranged_ = arrange(order_, first, last, rules_, quota(), [this](uint64_t id) { return weight(id); });
  const auto batch = std::ranges::upper_bound(arranged_.batches, cursor.position, {}, &Arrangement::Batch::end);
  cursor.position = batch->end;
  return batch->places;
}

std::vector<ExampleOrder::Place> Batching::take(Cursor& cursor, uint64_t end) const {
  if (rules_.distinct && cursor.position < end) return take_arranged(cursor, end);
  std::vector<ExampleOrder::Place> places;
  int64_t left = quota() - std::min(cursor.overdraft, size_.tokens > 0 ? quota() - 1 : 0);
  for (; left > 0 && cursor.position < end; ++cursor.position) {
    places.push_back(order_.at(cursor.position));
    left -= weight(places.back().id);
  }
  cursor.overdraft = std::max<int64_t>(0, -left);
  return places;
}

double Batching::examples_per_step() const {
  return std::max(1.0, static_cast<double>(quota()) / (size_.tokens > 0 ? lengths_.mean() : 1));
}

int64_t Batching::epoch_weight() const {
  const uint64_t records = order_.store().wait_for(UINT64_MAX);
  if (size_.tokens == 0) return static_cast<int64_t>(records);
  int64_t total = 0;
  for (uint64_t id = 0; id < records; ++id) total += weight(id);
  return total;
}

double Batching::steps_per_epoch() const { return static_cast<double>(epoch_weight()) / static_cast<double>(quota()); }

int64_t Batching::steps_to_finish(int64_t epochs, const Cursor& from) const {
  const uint64_t records = order_.store().wait_for(UINT64_MAX);
  const uint64_t end = epochs * records;
  if (from.position >= end) return 0;
  if (rules_.distinct) {
    int64_t steps = 0;
    for (Cursor cursor = from; cursor.position < end; ++steps) take_arranged(cursor, end);
    return steps;
  }
  if (size_.tokens == 0) return (static_cast<int64_t>(end - from.position) + quota() - 1) / quota();
  uint64_t position = from.position;
  int64_t total = std::min(from.overdraft, quota() - 1);
  for (; position % records != 0; ++position) total += weight(order_.at(position).id);
  total += static_cast<int64_t>((end - position) / records) * epoch_weight();
  // An example belongs to the batch in which it starts.
  return (total - weight(order_.at(end - 1).id)) / quota() + 1;
}

std::vector<int64_t> balanced_share(std::span<const double> work, int rank, int ranks) {
  std::vector<int64_t> items(work.size());
  std::iota(items.begin(), items.end(), 0);
  std::ranges::stable_sort(items, std::greater(), [&](int64_t item) { return work[item]; });
  std::vector<double> loads(ranks);
  std::vector<int64_t> share;
  for (const int64_t item : items) {
    const auto least = std::ranges::min_element(loads);
    *least += work[item];
    if (least - loads.begin() == rank) share.push_back(item);
  }
  std::ranges::sort(share);
  return share;
}

}  // namespace cognate::data
