#pragma once

#include <ATen/core/Tensor.h>

namespace cognate::kernels {

/// Vectors [count, width] and the identities [count] of their examples. Identity 0 marks an unfilled slot.
struct Keys {
  at::Tensor vectors;
  at::Tensor identities;
};

struct LossSum {
  at::Tensor sum;      // over the queries
  at::Tensor correct;  // how many scored their positive above every negative
};

/// InfoNCE of each query against its positive and the queue. Unfilled slots and those of the query's own example are
/// scored but are no negatives. Only the queries get a gradient. Works in tiles of the queue, never on all logits.
LossSum queue_loss(const at::Tensor& queries, const Keys& positives, const Keys& queue, double temperature);

/// The same, from the full logits.
LossSum plain_queue_loss(const at::Tensor& queries, const Keys& positives, const Keys& queue, double temperature);

}  // namespace cognate::kernels
