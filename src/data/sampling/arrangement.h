#pragma once

#include <vector>

#include "data/sampling/order.h"

namespace cognate::data {

/// Which examples may share a batch.
struct BatchRules {
  bool distinct = false;  // no two have the same text or the same code; the other rules need it
  bool by_source = false;
  bool by_file = false;  // most come from neighbouring files, which makes them each other's hard negatives
};

/// A stretch of the order, dealt into batches.
struct Arrangement {
  struct Batch {
    std::vector<ExampleOrder::Place> places;
    /// The position after it. Each batch counts for its examples, and the last also for those that were left out.
    uint64_t end = 0;
  };

  uint64_t first = 0;
  uint64_t end = 0;
  std::vector<Batch> batches;
};

/// Deals the positions [first, end). A batch is full once the weights of its examples reach `quota`. An example whose
/// text is so common that it would be nearly alone in a batch is left out.
Arrangement arrange(const ExampleOrder& order, uint64_t first, uint64_t end, BatchRules rules, int64_t quota,
                    const std::function<int64_t(uint64_t id)>& weight);

}  // namespace cognate::data
