#pragma once

// Tables with a row for each word. A large one never has a second gradient: the backward pass adds to the one that it
// has, so that a step's memory does not grow with the vocabulary.

#include <ATen/core/Tensor.h>

namespace cognate::kernels {

inline bool is_large_table(const at::Tensor& table) { return table.numel() >= 1 << 21; }

/// The gradient that a large table has already, or else an undefined tensor.
at::Tensor gradient_in_place(const at::Tensor& table);

/// The rows `ids` [tokens] of `table` [vocabulary, width].
at::Tensor look_up(const at::Tensor& table, const at::Tensor& ids);

}  // namespace cognate::kernels
