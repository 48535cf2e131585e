#pragma once

#include <functional>
#include <span>

#include "kernels/losses/queue_loss.h"
#include "tasks/step.h"

namespace cognate::tasks {

/// Some of a batch's views, and what makes vectors of them.
struct Encoding {
  models::MicroBatches inputs;
  std::function<at::Tensor(const models::Sequences&)> encode;
};

/// Gradient caching, for a loss over the whole logical batch. All vectors, of this `shape`, are made without a graph;
/// `score` gives the gradient of the mean loss by them; then each micro-batch is encoded again, with the same dropout,
/// to carry that back. One micro-batch keeps its graph, so a batch that fits in one is encoded once.
void backward_through_vectors(Step& step, std::span<const Encoding> encodings, at::IntArrayRef shape,
                              const std::function<at::Tensor(const at::Tensor&)>& score);

/// A `score` for a `loss` of the vectors alone, summed over `count` queries. Every rank works it out, and the first
/// reports it.
at::Tensor score_vectors(Step& step, const at::Tensor& vectors, int64_t count,
                         const std::function<kernels::ContrastiveLoss(const at::Tensor&)>& loss);

}  // namespace cognate::tasks
