#pragma once

#include "kernels/losses/queue_loss.h"
#include "models/encoder.h"

namespace cognate::models {

/// Predicts tokens from their states: a linear layer, an activation and a norm, then the encoder's own embedding. For
/// the `bert` kind it is BERT's head, which ends with a bias; for the others it is ContraCode's.
class MlmHead final : public Module {
 public:
  static constexpr const char* kName = "mlm_head";

  /// `encoder` must outlive it.
  explicit MlmHead(const Encoder& encoder);

  /// The cross-entropy of `states` [rows, state width] against `targets` [rows], summed.
  kernels::ContrastiveLoss loss(const at::Tensor& states, const at::Tensor& targets, const Compute& compute) const;

 private:
  const Encoder& encoder_;
  bool as_bert_;
  Linear dense_;
  LayerNorm norm_;
  at::Tensor bias_;
};

}  // namespace cognate::models
