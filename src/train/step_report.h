#pragma once

#include "tasks/task.h"

namespace cognate::train {

/// What one step gives to the console and to metrics.jsonl.
struct StepReport {
  uint64_t epoch = 0;  // from 1
  tasks::StepResult result{};
  double rate = 0;
  double gradient_norm = 0;
  double wait_seconds = 0;  // for the batch
  tasks::Scores validation;
};

/// Over some recent steps.
struct Pace {
  double tokens_per_second = 0;
  double wait_share = 0;
  double seconds_per_step = 0;
};

}  // namespace cognate::train
