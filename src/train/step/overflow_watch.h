#pragma once

#include <cmath>

#include "train/hook.h"
#include "train/step/divergence.h"

namespace cognate::train {

/// Fails a run that ends while its forward pass overflows in step after step.
class OverflowWatch final : public Hook {
 public:
  void after_step(const data::Batch& /*batch*/, StepReport& report, Progress& /*progress*/) override {
    in_a_row_ = std::isfinite(report.loss) ? 0 : in_a_row_ + 1;
  }

  void after_run(const StepReport& /*last*/, const Progress& /*progress*/) override {
    if (in_a_row_ <= 1) return;
    throw std::runtime_error(
        fmt::format("the forward pass has overflowed fp16 in each of the last {} steps, so the run is not saved; {}",
                    in_a_row_, kRemedyForDivergence));
  }

 private:
  int64_t in_a_row_ = 0;
};

}  // namespace cognate::train
