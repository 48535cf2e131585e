#pragma once

#include "base/files.h"
#include "base/tally.h"
#include "data/sampling/batch.h"
#include "tasks/task.h"
#include "train/memory/planner.h"
#include "train/step/loss_scaler.h"

namespace cognate::train {

/// How far a run has come: the part of a checkpoint that is not tensors. It is the same on every rank, but for the
/// time.
struct Progress {
  int64_t step = 0;
  data::Cursor cursor;
  int64_t tokens = 0;
  double seconds = 0;
  data::CorpusMark mark;
  Tally tally;
  tasks::Scores first_validation;
  double best_score = std::numeric_limits<double>::lowest();
  int64_t best_step = 0;
  tasks::Scores best_validation;
  uint64_t held_out_digest = 0;  // of the examples that gave those scores
  int64_t validations_since_best = 0;
  LossScaler scaler;
  MemoryPlan plan;
  std::string plan_basis;  // the settings that the plan was made for

  void write(const fs::path& checkpoint) const;
  static Progress read(const fs::path& checkpoint);
};

}  // namespace cognate::train
