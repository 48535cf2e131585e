#pragma once

#include "base/files.h"
#include "base/tally.h"
#include "data/order.h"
#include "tasks/task.h"

namespace cognate::train {

/// How far a run has come: the part of a checkpoint that is not tensors.
struct Progress {
  int64_t step = 0;
  uint64_t position = 0;  // examples used
  int64_t tokens = 0;
  double seconds = 0;
  data::CorpusMark mark;
  Tally tally;
  tasks::Scores first_validation;

  /// Counts one step on `batch`.
  void advance(const data::Batch& batch, double step_seconds);

  void write(const fs::path& checkpoint) const;
  static Progress read(const fs::path& checkpoint);
};

}  // namespace cognate::train
