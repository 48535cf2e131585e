#pragma once

#include <span>
#include <vector>

#include <mutex>
#include "data/sampling/arrangement.h"
#include "data/sampling/batch.h"
#include "data/sampling/length_estimate.h"

namespace cognate::data {

/// One of the two is above 0.
struct BatchSize {
  int64_t examples = 0;
  int64_t tokens = 0;
};

/// Cuts the order into logical batches. One that is sized in tokens ends with the example that fills it, and what it
/// has too many is taken from the next, so that the mean is exact.
class Batching {
 public:
  Batching(const ExampleOrder& order, const LengthEstimate& lengths, BatchSize size, BatchRules rules = {})
      : order_(order), lengths_(lengths), size_(size), rules_(rules) {}

  const ExampleOrder& order() const { return order_; }
  const LengthEstimate& lengths() const { return lengths_; }

  /// The places of the batch at `cursor`, which moves past it. It is cut short at the position `end`.
  std::vector<ExampleOrder::Place> take(Cursor& cursor, uint64_t end) const;
  double examples_per_step() const;

  // These wait until the whole corpus is read.
  double steps_per_epoch() const;
  int64_t steps_to_finish(int64_t epochs, const Cursor& from) const;

 private:
  int64_t quota() const { return size_.examples + size_.tokens; }
  int64_t weight(uint64_t id) const;
  int64_t epoch_weight() const;
  std::vector<ExampleOrder::Place> take_arranged(Cursor& cursor, uint64_t end) const;

  const ExampleOrder& order_;
  const LengthEstimate& lengths_;
  BatchSize size_;
  BatchRules rules_;
  mutable std::mutex mutex_;
  mutable Arrangement arranged_;  // the stretch that was last used
};

/// The indices of `work` that fall to `rank`, in order. Each item, largest first, goes to the rank that has least.
std::vector<int64_t> balanced_share(std::span<const double> work, int rank, int ranks);

}  // namespace cognate::data
