#pragma once

#include "losses/cross_entropy.h"
#include "models/encoder.h"
#include "nn/feed_forward.h"

namespace cognate::tasks {

/// Predicts tokens from their states: a linear layer, an activation and a norm, then the encoder's own embedding. The
/// encoder's family decides the details.
class MlmHead final : public nn::Module {
 public:
  static constexpr const char* kName = models::kMlmModule;

  /// `encoder` must outlive it.
  explicit MlmHead(const models::Encoder& encoder);

  /// The cross-entropy of `states` [rows, state width] against `targets` [rows], summed.
  losses::Value loss(const at::Tensor& states, const at::Tensor& targets, const nn::Compute& compute) const;

 private:
  const models::Encoder& encoder_;
  nn::Linear dense_;
  nn::Activation activation_;
  nn::LayerNorm norm_;
  losses::CrossEntropy loss_;
};

}  // namespace cognate::tasks
