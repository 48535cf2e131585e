#pragma once

#include <array>
#include <functional>
#include <vector>

#include "base/random.h"
#include "base/tally.h"
#include "data/order.h"
#include "data/packing.h"

namespace cognate::data {

/// A record made ready for a model.
struct Example {
  /// Equal for examples that must never be each other's negatives.
  uint64_t identity = 0;
  std::vector<Tokens> views;
  Tally tally;                                       // the loader moves it into the batch's
  std::vector<std::array<int32_t, 2>> targets = {};  // places in the first view, each with the id to predict there
};

/// Called from several threads at once.
using Prepare = std::function<Example(const Record&, const Random&)>;

/// A place between two batches.
struct Cursor {
  uint64_t position = 0;  // examples before it
  int64_t overdraft = 0;  // by how many tokens the batch before went over its size, if that is in tokens
};

/// One rank's share of a logical batch.
struct Batch {
  int64_t size = 0;  // examples on all ranks
  std::vector<Example> examples;
  std::vector<int64_t> rows;  // the place of each of `examples` in the logical batch
  Tally tally;
  uint64_t epoch = 0;  // of the logical batch's last example, from 0
  Cursor end;
  CorpusMark mark;
};

}  // namespace cognate::data
