#pragma once

#include <vector>

#include "models/model.h"
#include "tasks/task.h"
#include "train/config.h"
#include "train/progress.h"
#include "train/reporter.h"
#include "train/run_folder.h"

namespace cognate::train {

/// Where a run ends, whichever comes first.
struct Length {
  int64_t steps;
  uint64_t positions;
};

struct Outcome {
  bool finished;  // and not stopped by a signal
  Progress progress;
  tasks::Scores last_validation;
};

/// The one training loop.
class Trainer {
 public:
  /// Everything given must outlive it.
  Trainer(const Config& config, const RunFolder& folder, const models::Model& model, tasks::Task& task,
          const data::ExampleOrder& order);

  void restore(const fs::path& checkpoint);
  /// Trains from the step that was restored, or from the start.
  Outcome run(const Length& length, const std::vector<data::Record>& held_out);

 private:
  StepReport step(data::Loader& loader, int64_t total_steps);
  models::NamedTensors state() const;
  void save(Reporter& reporter);

  const Config& config_;
  const RunFolder& folder_;
  const models::Model& model_;
  tasks::Task& task_;
  const data::ExampleOrder& order_;
  Optimizer optimizer_;
  Progress progress_;
  int64_t saved_step_ = 0;
};

}  // namespace cognate::train
