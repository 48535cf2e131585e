#pragma once

#include <ATen/core/Tensor.h>

namespace cognate::kernels {

/// [head_width / 2] on the host: the angle, for each position, of each pair of channels.
at::Tensor rotary_rates(int64_t head_width, double theta);

/// The angles of some tokens' rotary positions.
struct Rotation {
  /// `positions` [tokens] are on the device.
  Rotation(const at::Tensor& positions, int64_t head_width, double theta);

  at::Tensor cosines;  // [tokens, head_width / 2], fp32
  at::Tensor sines;
};

/// In each head of x [tokens, heads * head_width], turns channel i with channel i + head_width / 2. It computes in
/// fp32, and gives the type of `x`.
at::Tensor rotate(const at::Tensor& x, const Rotation& rotation);

}  // namespace cognate::kernels
