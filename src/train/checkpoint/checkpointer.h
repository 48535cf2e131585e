#pragma once

#include "train/checkpoint/saver.h"
#include "train/hook.h"
#include "train/job.h"
#include "train/logging/reporter.h"
#include "train/memory/planner.h"

namespace cognate::train {

/// What a checkpoint holds besides the model's modules: the task's state and the optimizer's.
nn::NamedTensors training_state(const Job& job, const Optimizer& optimizer);
/// Fills the model and that state.
void restore_checkpoint(const fs::path& checkpoint, const Job& job, const Optimizer& optimizer);

/// Decides when rank 0 saves, and what. The `Saver` writes and prunes.
class Checkpointer final : public Hook {
 public:
  /// All must outlive it. The reporter's logs reach the disk before each checkpoint does.
  Checkpointer(const Job& job, const Optimizer& optimizer, const Planner& planner, RunFolder& folder,
               Reporter& reporter, const Progress& start);

  void before_run(Progress& progress) override;
  void before_update() override { saver_.wait_until_read(); }
  void after_step(const data::Batch& batch, StepReport& report, Progress& progress) override;
  void on_data_error(const Progress& progress) override;
  void after_run(const StepReport& last, const Progress& progress) override;

 private:
  bool keeps_best() const { return !job_.config.spec().leaves_plain_encoder(); }
  void check_weights(int64_t step) const;
  /// Unless training `goes_on`, there is nothing to gain by a copy.
  void save(const Progress& progress, bool goes_on);

  const Job& job_;
  const Optimizer& optimizer_;
  const Planner& planner_;
  Reporter& reporter_;
  Saver saver_;
  int64_t saved_step_;
  bool save_due_ = false;
};

}  // namespace cognate::train
