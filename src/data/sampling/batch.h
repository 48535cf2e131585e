#pragma once

#include <functional>
#include <vector>

#include "base/random.h"
#include "base/tally.h"
#include "data/sampling/order.h"
#include "data/sampling/packing.h"

namespace cognate::data {

/// What a view is to the others: those of one group belong together, and those of one content are never negatives.
struct Tags {
  uint64_t group;
  uint64_t content;
};

/// The class of the tokens [first, end) of a view.
struct Label {
  int32_t first;
  int32_t end;
  int32_t id;
};

/// A record made ready for a model.
struct Example {
  /// Equal for examples that must never be each other's negatives.
  uint64_t identity = 0;
  std::vector<Tokens> views;
  Tally tally;                     // the loader moves it into the batch's
  std::vector<Tags> tags = {};     // for each view, in the tasks that rank
  std::vector<Label> labels = {};  // what to predict in the first view
  // For distillation: the views in a teacher's tokens, or a teacher's score for each view after the first.
  std::vector<Tokens> teacher_views = {};
  std::vector<float> scores = {};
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
