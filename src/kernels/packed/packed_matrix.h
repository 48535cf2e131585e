#pragma once

#include <ATen/ATen.h>

#include "kernels/cpu/loops.h"

namespace cognate::kernels {

/// A copy of an fp32 matrix on the CPU, laid out as the right side of products.
class PackedMatrix {
 public:
  PackedMatrix(const at::Tensor& matrix, const cpu::Multiplier& multiplier);

  /// start + x times it. `start` is undefined or one row.
  at::Tensor multiply(const at::Tensor& x, const at::Tensor& start) const;
  /// The same for dense rows, on this thread alone.
  void multiply(const float* from, float* to, int64_t rows) const;

 private:
  cpu::Multiplier multiplier_;
  int64_t depth_;
  int64_t columns_;
  at::Tensor packed_;
};

/// x [rows, columns] in fp32, one of whose strides is 1.
inline cpu::Strided strided(const at::Tensor& x) { return {x.const_data_ptr<float>(), x.stride(0), x.stride(1)}; }

// The results of these do not depend on the number of threads.
void pack_on_threads(const cpu::Multiplier& multiplier, cpu::Strided b, int64_t depth, int64_t columns, float* packed);
void multiply_on_threads(const cpu::Multiplier& multiplier, const cpu::Product& whole);

}  // namespace cognate::kernels
