#pragma once

// What the log says about a run once, besides its steps.

#include "train/hardware.h"
#include "train/hook.h"
#include "train/job.h"

namespace cognate::train {

/// The model, the length of the run, and settings that will not work as they look.
void announce_run(const Job& job, const Hardware& hardware, int ranks, const Progress& start, int64_t total_steps);
void summarize_run(const Job& job, const Progress& progress);

/// Says how long an epoch is once that is known, and warns if the process passes its memory budget.
class Notices final : public Hook {
 public:
  Notices(const Job& job, int64_t total_steps, int64_t budget)
      : job_(job), total_steps_(total_steps), budget_(budget) {}

  void before_step(const Progress& progress) override;
  void after_step(const data::Batch& batch, StepReport& report, Progress& progress) override;

 private:
  const Job& job_;
  int64_t total_steps_;
  int64_t budget_;
  bool epochs_announced_ = false;
  bool excess_announced_ = false;
};

}  // namespace cognate::train
