#pragma once

#include <optional>

#include "kernels/packed/packed_matrix.h"

namespace cognate::kernels {

/// A linear layer in fp32 for the many small products of one search, during which its weights do not change. On the CPU
/// it holds a copy of them, laid out for products. It gives no gradient.
class SteadyLinear {
 public:
  /// `weight` is [outputs, inputs]. The bias may be undefined.
  SteadyLinear(const at::Tensor& weight, at::Tensor bias);

  at::Tensor operator()(const at::Tensor& x) const;

 private:
  at::Tensor weight_;  // on a GPU
  std::optional<PackedMatrix> packed_;
  at::Tensor bias_;
};

}  // namespace cognate::kernels
