#pragma once

#include "kernels/losses/distillation_loss.h"
#include "losses/loss.h"

namespace cognate::losses {

/// Each query must score the candidates as a teacher does. It reads no tags, and counts nothing as correct.
class Distillation final : public Loss {
 public:
  Distillation(kernels::TeacherLogits teacher, kernels::Distance distance, double temperature)
      : teacher_(std::move(teacher)), distance_(distance), temperature_(temperature) {}

  Value operator()(const TaggedVectors& queries, const TaggedVectors& candidates) const override {
    return {kernels::distillation_loss(queries.vectors, candidates.vectors, teacher_, distance_, temperature_),
            at::zeros({}, queries.vectors.options().dtype(at::kLong))};
  }

 private:
  kernels::TeacherLogits teacher_;
  kernels::Distance distance_;
  double temperature_;
};

}  // namespace cognate::losses
