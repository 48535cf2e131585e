#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <vector>

namespace cognate::kernels {

using Block = std::function<at::Tensor(const at::Tensor&)>;

/// Gives `block(x)` and keeps only `x`; the backward pass runs `block` again, under the same autocast state.
/// `block` must own what it uses, give the same result each time, and have no other `parameters` that need gradients.
at::Tensor recompute(Block block, const at::Tensor& x, const std::vector<at::Tensor>& parameters);

}  // namespace cognate::kernels
