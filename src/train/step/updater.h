#pragma once

#include <atomic>

#include "train/rank_sync.h"
#include "train/step/optimizer.h"
#include "train/step/step_report.h"

namespace cognate::train {

/// Makes one step of a batch, alike on every rank. It survives a lack of memory, and skips a step that overflows.
class Updater {
 public:
  /// Everything given must outlive it, and the job's tensors must be on their device.
  Updater(Job& job, const Planner& planner, const distributed::Group& group, int64_t total_steps,
          const std::atomic<bool>& stop_asked);

  /// Moves `progress` past the batch, but for its time. This rank waited `data_seconds` for the batch.
  StepReport step(const data::Batch& batch, double data_seconds, Progress& progress,
                  const std::function<void()>& before_update);
  const Optimizer& optimizer() const { return optimizer_; }

 private:
  /// Leaves the sum of all ranks' gradients, without the loss scale.
  StepTotals try_gradients(tasks::Step& step, double data_seconds);
  /// Tries again in a smaller plan for as long as a rank runs out of memory. It leaves the try that worked in
  /// `attempt`.
  StepTotals compute_gradients(std::optional<tasks::Step>& attempt, const data::Batch& batch, double loss_scale,
                               double data_seconds, Progress& progress);
  void shrink(Progress& progress);
  /// Whether to skip the update. Throws if training cannot go on.
  bool should_skip(const StepReport& report, Progress& progress) const;

  Job& job_;
  const Planner& planner_;
  const distributed::Group& group_;
  int64_t total_steps_;
  const std::atomic<bool>& stop_asked_;
  Optimizer optimizer_;
  bool has_updated_ = false;
};

/// "micro-batches of 2048 tokens, with 3 layers recomputed"
std::string describe_plan(const MemoryPlan& plan);

}  // namespace cognate::train
