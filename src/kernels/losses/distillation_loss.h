#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

namespace cognate::kernels {

/// A teacher's logits for the queries [first, end), as [queries, candidates]. Minus infinity marks a candidate that it
/// did not score. Candidate i is query i's positive, and always has a score.
using TeacherLogits = std::function<at::Tensor(int64_t first, int64_t end)>;

enum class Distance : uint8_t {
  kKl,         // the Kullback-Leibler divergence of the student's softmax from the teacher's
  kMarginMse,  // the mean, over the negatives, of the squared error in their margin below the positive
};

/// The sum over the queries. The student's logits are dot products over `temperature`. Works in tiles of rows, never on
/// all logits.
at::Tensor distillation_loss(const at::Tensor& queries, const at::Tensor& candidates, const TeacherLogits& teacher,
                             Distance distance, double temperature);

/// The same, from the full logits.
at::Tensor plain_distillation_loss(const at::Tensor& queries, const at::Tensor& candidates,
                                   const TeacherLogits& teacher, Distance distance, double temperature);

}  // namespace cognate::kernels
