#pragma once

// Single-threaded float loops behind the CPU kernels. Each picks AVX-512, AVX2 or portable code at run time.

#include <cstdint>

namespace cognate::kernels::cpu {

/// Element (row, column) is kept if hash(hash(row_keys[row] + site * kStride) + column * kStride) >= threshold.
struct Mask {
  static constexpr uint32_t kStride = 0x3779b97f;
  static constexpr uint32_t kFirstFactor = 0x21f0aaad;
  static constexpr uint32_t kSecondFactor = 0x735a2d97;

  static constexpr uint32_t hash(uint32_t x) {
    x = (x ^ (x >> 16)) * kFirstFactor;
    x = (x ^ (x >> 15)) * kSecondFactor;
    return x ^ (x >> 15);
  }
  uint32_t row_seed(int64_t row) const { return threshold == 0 ? 0 : hash(row_keys[row] + site * kStride); }

  const uint32_t* row_keys = nullptr;
  uint32_t site = 0;
  uint32_t threshold = 0;  // 0 keeps everything
  float scale = 1;
};

/// For rows [begin, end) of dense matrices: out = dropout(relu ? max(x, 0) : x) + residual, which may be null.
void dropout(const float* x, const float* residual, float* out, int64_t begin, int64_t end, int64_t width,
             const Mask& mask, bool relu);
/// out = y > 0 ? grad * scale : 0.
void relu_backward(const float* grad, const float* y, float* out, int64_t size, float scale);

struct Matrix {
  float* data;
  int64_t stride;
};

/// One head of one sequence.
struct Head {
  int64_t queries;
  int64_t keys;
  int64_t width;
  bool causal;
  Mask mask;
  Matrix q, k, v, out;
  float* log_sums;  // [queries]: log of each softmax's denominator
};

struct HeadGradients {
  Matrix out, q, k, v;
};

void attend(const Head& head);
void attend_backward(const Head& head, const HeadGradients& gradients);

/// One time step of one sequence. `gates` [4 * width] holds i, f, g, o before their activations, and is left with them
/// after. `previous_cell` is null at the first step.
void lstm_cell(float* gates, const float* previous_cell, float* cell, float* hidden, int64_t width);
/// Turns `grad_cell` from the gradient that the next step gave this cell into the one for the previous cell.
void lstm_cell_backward(const float* gates, const float* previous_cell, const float* cell, const float* grad_hidden,
                        float* grad_cell, float* grad_gates, int64_t width);

}  // namespace cognate::kernels::cpu
