#pragma once

#include "data/sampling/batch.h"
#include "train/checkpoint/progress.h"
#include "train/step/step_report.h"

namespace cognate::train {

/// Work that hangs off the training loop: validating, logging, saving. The loop calls its hooks in their order, but
/// `after_run` in the opposite order.
class Hook {
 public:
  virtual ~Hook() = default;

  virtual void before_run(Progress& /*progress*/) {}
  virtual void before_step(const Progress& /*progress*/) {}
  /// The step has its gradients, and is about to change the trained weights and the optimizer's state.
  virtual void before_update() {}
  /// What it adds to `report`, the later hooks see.
  virtual void after_step(const data::Batch& /*batch*/, StepReport& /*report*/, Progress& /*progress*/) {}
  /// The corpus has failed between two steps, so the state is whole. The run ends with that error.
  virtual void on_data_error(const Progress& /*progress*/) {}
  virtual void after_run(const StepReport& /*last*/, const Progress& /*progress*/) {}
};

}  // namespace cognate::train
