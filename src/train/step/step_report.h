#pragma once

#include <optional>

#include "kernels/device.h"
#include "tasks/task.h"

namespace cognate::train {

/// What one step gives to the loop, the console and metrics.jsonl.
struct StepReport {
  /// For work that is done every so many steps, and after the last.
  bool is_due(int64_t every) const { return step % every == 0 || is_last; }

  int64_t step = 0;
  bool is_last = false;
  uint64_t epoch = 0;  // from 1
  double loss = 0;     // the mean over the logical batch
  tasks::Scores scores;
  double lr = 0;
  double gradient_norm = 0;
  std::optional<double> loss_scale;  // that this step used
  bool skipped = false;              // for an overflow
  bool stop_asked = false;           // of any rank
  double wait_seconds = 0;           // for the batch, on the rank that waited longest
  double exchange_seconds = 0;       // between the ranks
  double flops = 0;                  // on all ranks
  int64_t memory_bytes = 0;
  kernels::GpuStatistics gpu;
  tasks::Scores validation;
};

/// Over some recent steps.
struct Pace {
  double tokens_per_second = 0;
  double flops_per_second = 0;
  double wait_share = 0;
  double exchange_share = 0;
  double seconds_per_step = 0;
};

}  // namespace cognate::train
