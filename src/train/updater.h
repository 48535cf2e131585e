#pragma once

#include "train/logging/step_report.h"
#include "train/optimizer.h"
#include "train/rank_sync.h"
#include "train/stop_signal.h"

namespace cognate::train {

constexpr std::string_view kRemedyForDivergence =
    "resume with a lower optimizer.lr, with optimizer.clip_norm, or in a wider train.precision. If the newest "
    "checkpoint "
    "fails the same way, delete it: the one before it has been kept";

/// Makes one step of a batch, alike on every rank. It survives a lack of memory, and skips a step that overflows.
class Updater {
 public:
  /// Everything given must outlive it, and the job's tensors must be on their device.
  Updater(Job& job, const Planner& planner, const distributed::Group& group);

  /// Moves `progress` past the batch, but for its time. This rank waited `data_seconds` for the batch.
  StepReport step(const data::Batch& batch, double data_seconds, int64_t total_steps, const StopSignal& stop,
                  Progress& progress);
  const Optimizer& optimizer() const { return optimizer_; }

 private:
  /// Leaves the sum of all ranks' gradients, without the loss scale.
  StepTotals try_gradients(tasks::Step& step, double data_seconds, const StopSignal& stop);
  void shrink(Progress& progress);
  /// Whether to skip the update. Throws if training cannot go on.
  bool judge(const StepReport& report, Progress& progress) const;

  Job& job_;
  const Planner& planner_;
  const distributed::Group& group_;
  Optimizer optimizer_;
  bool has_updated_ = false;
};

/// "micro-batches of 2048 tokens, with 3 layers recomputed"
std::string describe_plan(const MemoryPlan& plan);

}  // namespace cognate::train
