#pragma once

#include <ATen/core/Tensor.h>

namespace cognate::models {

/// [width / 2]: the angle, for each position, of each pair of channels.
at::Tensor sinusoid_rates(int64_t width);

/// [at least `length`, width]: sines in the even channels, cosines in the odd ones.
at::Tensor sinusoids(int64_t length, int64_t width, at::Device device);

}  // namespace cognate::models
