#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

namespace cognate::kernels {

// One row for each packed sequence, none of which is empty: x [tokens, width] in fp32 -> [sequences, width].
// On a GPU they take the same few operations for any number of sequences.
at::Tensor mean_pool(const at::Tensor& x, const std::vector<int64_t>& offsets);
at::Tensor max_pool(const at::Tensor& x, const std::vector<int64_t>& offsets);

}  // namespace cognate::kernels
