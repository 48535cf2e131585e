#pragma once

// What both of LibTorch's attention kernels compute, on whole score matrices in fp32.

#include <ATen/ATen.h>

#include <array>
#include <optional>
#include <vector>

namespace cognate::simulated {

struct AttentionProblem {
  at::Tensor q, k, v;                 // [rows, heads, width] on the host; k and v may have fewer heads
  std::vector<int64_t> query_starts;  // of each sequence, and the end
  std::vector<int64_t> key_starts;
  at::Tensor bias;  // [sequences, heads, queries, keys]; may be undefined

  /// A query sees the keys from `left` before its own to `right` after it. Its own is the one of the same number,
  /// counted from the end if `from_end`.
  std::optional<int64_t> left, right;
  bool from_end = true;

  double scale = 1;
  double dropout = 0;
  int64_t seed = 0;
};

at::Tensor attend(const AttentionProblem& problem);
/// The gradients of q, k and v.
std::array<at::Tensor, 3> attend_backward(const AttentionProblem& problem, const at::Tensor& grad_out);

}  // namespace cognate::simulated
