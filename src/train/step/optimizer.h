#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/config/options.h"
#include "distributed/gradients.h"
#include "nn/module.h"

namespace cognate::train {

struct OptimizerOptions {
  std::string kind = "adam";
  double lr = 1e-4;
  std::optional<double> encoder_lr;
  double beta1 = 0.9;
  double beta2 = 0.98;
  double eps = 1e-6;
  double weight_decay = 0;
  double clip_norm = 0;
  std::string schedule = "linear";
  std::optional<int64_t> warmup_steps;
  std::optional<int64_t> decay_steps;

  void declare(Section section);
  /// The learning rate of `step`, counted from 1, in a run of `total_steps`.
  double rate(int64_t step, int64_t total_steps) const;
};

/// Adam or AdamW, as PyTorch has them. It turns the parameters' gradients on.
class Optimizer {
 public:
  /// Those of `parameters` that are among `encoder` go at `encoder_lr`.
  Optimizer(OptimizerOptions options, const nn::NamedTensors& parameters, const distributed::Group& group,
            const std::vector<at::Tensor>& encoder = {});

  distributed::Gradients& gradients() { return buffer_; }
  /// Divides the gradients by `loss_scale`, and gives their L2 norm on the device. It is not finite if one of them is
  /// not.
  at::Tensor unscale_gradients(double loss_scale);
  /// To `clip_norm`, from this norm.
  void clip_gradients(double norm);
  void update(double rate);
  /// Restoring fills these tensors in place.
  const nn::NamedTensors& state() const { return state_; }

 private:
  struct Part {
    std::vector<at::Tensor> parameters, gradients, means, squares;
  };
  void update(const Part& part, double rate) const;

  OptimizerOptions options_;
  distributed::Gradients buffer_;
  std::vector<at::Tensor> gradients_;
  Part slowed_;  // at `encoder_lr`
  Part others_;
  at::Tensor updates_;  // how many were made
  nn::NamedTensors state_;
};

}  // namespace cognate::train
