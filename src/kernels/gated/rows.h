#pragma once

#include <ATen/Parallel.h>
#include <ATen/core/Tensor.h>

#include "kernels/cpu/loops.h"

namespace cognate::kernels {

/// Whether the CPU's loops can take x [rows, width] as it lies.
inline bool has_float_rows(const at::Tensor& x) {
  return x.is_cpu() && x.scalar_type() == at::kFloat && x.stride(1) == 1;
}
inline cpu::Matrix matrix_of(const at::Tensor& x) { return {x.data_ptr<float>(), x.stride(0)}; }

/// Calls `work(begin, end)` for runs of the rows of `x`, on all threads.
template <typename Work>
void for_rows_of(const at::Tensor& x, const Work& work) {
  at::parallel_for(0, x.size(0), 1 + at::internal::GRAIN_SIZE / x.size(1), work);
}

}  // namespace cognate::kernels
