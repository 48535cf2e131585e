#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "kernels/packed/packed_matrix.h"

namespace cognate::kernels {

/// A linear layer's weight that no longer changes, made ready for many products with no gradient.
class FixedWeight {
 public:
  /// `weight` is [outputs, inputs] in fp32. A GPU takes only `int8`, which gives it the same rounding, and no speed.
  FixedWeight(const at::Tensor& weight, bool int8);

  /// x [rows, inputs] -> [rows, outputs]. The bias may be undefined. Thread-safe.
  at::Tensor operator()(const at::Tensor& x, const at::Tensor& bias) const;

 private:
  at::Tensor weight_;  // rounded, on a GPU
  bool int8_;
  mutable std::atomic<int64_t> uses_ = 0;
  mutable std::once_flag packing_;
  mutable std::optional<PackedMatrix> packed_;
};

/// The plain twins of int8's rounding, on any device: the same rows in fp32, with the values that int8 gives them.
at::Tensor round_tokens_to_int8(const at::Tensor& x);
at::Tensor round_weights_to_int8(const at::Tensor& weight);

}  // namespace cognate::kernels
