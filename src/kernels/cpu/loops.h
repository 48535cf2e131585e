#pragma once

// Single-threaded float loops behind the CPU kernels. Each picks AVX-512, AVX2 or portable code at run time.

#include <cstdint>
#include <limits>

#include "kernels/mask.h"

namespace cognate::kernels::cpu {

/// For rows [begin, end) of dense matrices: out = dropout(relu ? max(x, 0) : x) + residual, which may be null.
void dropout(const float* x, const float* residual, float* out, int64_t begin, int64_t end, int64_t width,
             const Mask& mask, bool relu);
/// out = y > 0 ? grad * scale : 0.
void relu_backward(const float* grad, const float* y, float* out, int64_t size, float scale);
/// GELU with the error function, within 2e-7. `out` may be `x`.
void gelu(const float* x, float* out, int64_t size);
void gelu_backward(const float* grad, const float* x, float* out, int64_t size);

/// Layer normalisation of dropout(x) + residual, on dense matrices. The residual and the bias may be null.
struct Norm {
  int64_t width;
  Mask mask;
  const float* weight;
  float* normal;        // [rows, width], before the weight and the bias; may be the output
  float* factors;       // [rows]: 1 / the standard deviation
  bool centres = true;  // if not, it divides by the root of the mean square
};
void add_norm(const Norm& norm, const float* x, const float* residual, const float* bias, float eps, float* out,
              int64_t begin, int64_t end);
/// Adds these rows' gradients of the weight and the bias to `sums` [2, width]. `grad_x` may be `grad_residual` if no
/// element is dropped.
void add_norm_backward(const Norm& norm, const float* grad, float* grad_x, float* grad_residual, float* sums,
                       int64_t begin, int64_t end);

/// A matrix that may be transposed, or one row repeated.
struct Strided {
  const float* data = nullptr;
  int64_t row_stride = 0;
  int64_t column_stride = 1;

  Strided from(int64_t row, int64_t column = 0) const {
    return {data == nullptr ? data : data + row * row_stride + column * column_stride, row_stride, column_stride};
  }
  Strided transposed() const { return {data, column_stride, row_stride}; }
};

struct Matrix {
  float* data;
  int64_t stride;

  Matrix from(int64_t row, int64_t column = 0) const { return {data + row * stride + column, stride}; }
  operator Strided() const { return {data, stride, 1}; }
};

/// activation(gates) * values, where the activation is SiLU or else GELU.
struct Gate {
  Matrix gates, values;
  int64_t width;
  bool is_silu;
};
/// For rows [begin, end).
void gate(const Gate& input, Matrix out, int64_t begin, int64_t end);
void gate_backward(const Gate& input, Matrix grad, Matrix grad_gates, Matrix grad_values, int64_t begin, int64_t end);

/// Turns channel i of each head with channel i + `pairs`.
struct Turn {
  const float* cosines;  // [rows, pairs]
  const float* sines;
  int64_t heads, pairs;
  float direction;  // 1 or -1
};
void rotate(const Turn& turn, Matrix x, Matrix out, int64_t begin, int64_t end);

/// c = start + a b. One of a's strides is 1. `start` may be null, or c itself; its column stride is 1.
struct Product {
  Strided a;
  const float* packed_b;
  Strided start;
  Matrix c;
  int64_t rows, columns, depth;
};
/// A way to multiply matrices. The right side is packed first, in panels of some columns each.
struct Multiplier {
  int64_t panels(int64_t columns) const { return (columns + panel_width - 1) / panel_width; }

  int64_t rows;  // it is fastest for a multiple of this many
  int64_t panel_width;
  int64_t slab_depth;  // how much of it to pack at once, for a single product
  int64_t (*panel_size)(int64_t depth);
  /// Panels [first, last) of b [depth, columns], one of whose strides is 1.
  void (*pack)(Strided b, int64_t depth, int64_t columns, int64_t first, int64_t last, float* packed);
  /// No element of the result depends on which other rows it is computed with.
  void (*multiply)(const Product& product);
};
Multiplier plain_multiplier();
/// Trades a quarter of the multiplications for additions, which pays where a core has separate units for those.
Multiplier paired_multiplier();
/// Skips the zeros of the left side, which pays if they are over a third of it.
Multiplier sparse_multiplier();
/// Rounds both sides as kernels/packed/int8_limits.h describes. The right side must be a transposed dense matrix.
Multiplier int8_multiplier();

/// One head of one sequence.
struct Head {
  int64_t queries;
  int64_t keys;
  int64_t width;
  bool causal;
  int64_t window;  // 0 for none
  Mask mask;
  Matrix q, k, v, out;
  float* log_sums;  // [queries]: log2 of each softmax's denominator
};

struct HeadGradients {
  Matrix out, q, k, v;
  bool adds_to_keys;  // k and v hold the gradients from other heads
};

void attend(const Head& head);
void attend_backward(const Head& head, const HeadGradients& gradients);

/// One row of a search, in one layer.
struct PastRow {
  const float* query;        // [heads * head_width]
  const float* const* past;  // of each token: its key, and then its value
  int64_t tokens, heads, head_width;
};
void attend_to_past(const PastRow& row, float* out);

/// One row's highest logits so far, and the softmax's denominator as `mass` * exp(`largest`).
struct Ranking {
  float* logits;  // [count], the highest first
  int64_t* ids;
  int64_t count;
  float largest = std::numeric_limits<float>::lowest();
  float mass = 0;
};
/// Takes in the words from `first_id` on. `barred` is added to a logit for the ranking alone.
void rank_words(const float* logits, const float* barred, int64_t first_id, int64_t size, Ranking& ranking);

/// One time step of one sequence. `gates` + `carried`, both [4 * width], are i, f, g, o before their activations, and
/// `gates` is left with them after. `previous_cell` is null at the first step.
void lstm_cell(float* gates, const float* carried, const float* previous_cell, float* cell, float* hidden,
               int64_t width);
/// The state's gradient is `grad_hidden` + `carried`. Turns `grad_cell` from the gradient that the next step gave this
/// cell into the one for the previous cell.
void lstm_cell_backward(const float* gates, const float* previous_cell, const float* cell, const float* grad_hidden,
                        const float* carried, float* grad_cell, float* grad_gates, int64_t width);

}  // namespace cognate::kernels::cpu
