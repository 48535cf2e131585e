#include "models/sinusoids.h"

#include <ATen/ATen.h>

#include <cmath>

namespace cognate::models {

at::Tensor sinusoid_rates(int64_t width) {
  return (at::arange(0, width, 2, at::kFloat) * (-std::log(10000.0) / static_cast<double>(width))).exp();
}

at::Tensor sinusoids(int64_t length, int64_t width, at::Device device) {
  thread_local at::Tensor table;
  if (table.defined() && table.size(0) >= length && table.size(1) == width && table.device() == device) return table;
  // Made in blocks of one size, so that no value depends on the lengths seen before, even in its last bit.
  constexpr int64_t kBlock = 256;
  const at::Tensor rates = sinusoid_rates(width);
  std::vector<at::Tensor> blocks;
  for (int64_t first = 0; first < length; first += kBlock) {
    const at::Tensor angles = at::outer(at::arange(first, first + kBlock, at::kFloat), rates);
    blocks.push_back(at::stack({angles.sin(), angles.cos()}, 2).flatten(1));
  }
  table = at::cat(blocks).to(device);
  return table;
}

}  // namespace cognate::models
