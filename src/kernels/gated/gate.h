#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

namespace cognate::kernels {

enum class Gating : uint8_t { kGelu, kSilu };

/// activation(gates) * values, [rows, width]. `parts` are those two, or one tensor with both side by side.
at::Tensor gate(const std::vector<at::Tensor>& parts, Gating gating);

}  // namespace cognate::kernels
