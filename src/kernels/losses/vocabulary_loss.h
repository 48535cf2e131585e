#pragma once

#include "kernels/losses/queue_loss.h"

namespace cognate::kernels {

/// Cross-entropy of `states` [rows, width] times `weight` [vocabulary, width] transposed, plus `bias` [vocabulary] if
/// it is defined, against `targets` [rows] (int64). Both passes work in tiles, never on all logits. The products follow
/// autocast, and the softmax is in fp32.
LossSum vocabulary_loss(const at::Tensor& states, const at::Tensor& weight, const at::Tensor& bias,
                        const at::Tensor& targets);

/// The same, from the full logits.
LossSum plain_vocabulary_loss(const at::Tensor& states, const at::Tensor& weight, const at::Tensor& bias,
                              const at::Tensor& targets);

}  // namespace cognate::kernels
