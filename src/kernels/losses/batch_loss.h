#pragma once

#include "kernels/losses/queue_loss.h"

namespace cognate::kernels {

/// Symmetric InfoNCE. `vectors` [2, examples, width] holds two views; each vector must pick its partner among the other
/// view's, and the sum is over both directions. Examples of equal identity are not each other's negatives. Works in
/// tiles of rows, never on all logits.
LossSum batch_loss(const at::Tensor& vectors, const at::Tensor& identities, double temperature);

/// The same, from the full logits.
LossSum plain_batch_loss(const at::Tensor& vectors, const at::Tensor& identities, double temperature);

}  // namespace cognate::kernels
