// Attention for one head, a tile of queries at a time. Only a tile's scores exist at once, in cache; the backward pass
// recomputes them, and the dropout mask too.

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/cpu/targets.h"

#define HWY_TARGET_INCLUDE "kernels/cpu/attention_loops.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cognate::kernels::cpu::HWY_NAMESPACE {
namespace {

// A block of a product is kRows by two vectors, which fits in the registers of AVX2.
constexpr int64_t kRows = 6;
constexpr int64_t kColumns = 2 * kLanes;
constexpr int64_t kDepth = 128;
constexpr int64_t kTile = 8 * kRows;

constexpr int64_t round_up(int64_t size, int64_t unit) { return (size + unit - 1) / unit * unit; }

/// The left side of a product, which may be transposed.
struct Strided {
  const float* data;
  int64_t row_stride;
  int64_t column_stride;
};
Strided plain(Matrix matrix) { return {matrix.data, matrix.stride, 1}; }
Strided transposed(Matrix matrix) { return {matrix.data, 1, matrix.stride}; }

HWY_INLINE void multiply_block(Strided a, Matrix b, Matrix c, int64_t depth, bool accumulate) {
  Vector left[kRows];
  Vector right[kRows];
  HWY_UNROLL(6)
  for (int64_t row = 0; row < kRows; ++row) {
    left[row] = accumulate ? load(c.data + row * c.stride) : splat(0);
    right[row] = accumulate ? load(c.data + row * c.stride + kLanes) : splat(0);
  }
  for (int64_t k = 0; k < depth; ++k, a.data += a.column_stride, b.data += b.stride) {
    const Vector b_left = load(b.data);
    const Vector b_right = load(b.data + kLanes);
    HWY_UNROLL(6)
    for (int64_t row = 0; row < kRows; ++row) {
      const Vector factor = splat(a.data[row * a.row_stride]);
      left[row] = hn::MulAdd(factor, b_left, left[row]);
      right[row] = hn::MulAdd(factor, b_right, right[row]);
    }
  }
  HWY_UNROLL(6)
  for (int64_t row = 0; row < kRows; ++row) {
    store(left[row], c.data + row * c.stride);
    store(right[row], c.data + row * c.stride + kLanes);
  }
}

/// c (+)= a b, with rows and columns rounded up to whole blocks, for which the buffers have room.
void multiply(Strided a, Matrix b, Matrix c, int64_t rows, int64_t columns, int64_t depth, bool accumulate) {
  for (int64_t k = 0; k < depth; k += kDepth) {
    for (int64_t column = 0; column < columns; column += kColumns) {
      for (int64_t row = 0; row < rows; row += kRows) {
        multiply_block({a.data + row * a.row_stride + k * a.column_stride, a.row_stride, a.column_stride},
                       {b.data + k * b.stride + column, b.stride}, {c.data + row * c.stride + column, c.stride},
                       std::min(kDepth, depth - k), accumulate || k > 0);
      }
    }
  }
}

/// Zeroed matrices with room for whole blocks. The memory belongs to the thread, and the next Workspace reuses it.
class Workspace {
 public:
  Matrix take(int64_t rows, int64_t columns) {
    thread_local std::vector<hwy::AlignedVector<float>> buffers;
    if (taken_ == buffers.size()) buffers.emplace_back();
    // Wide rows get an odd stride, or they would all fall in the same cache sets.
    const int64_t stride = round_up(columns, kColumns) + (columns > 128 ? 16 : 0);
    auto& buffer = buffers[taken_++];
    buffer.assign(round_up(rows, kRows) * stride + kRows, 0);
    return {buffer.data(), stride};
  }

  Matrix copy_of(Matrix source, int64_t rows, int64_t columns, float factor = 1) {
    const Matrix target = take(rows, columns);
    copy(source, target, rows, columns, factor);
    return target;
  }

  Matrix transpose_of(Matrix source, int64_t rows, int64_t columns) {
    const Matrix target = take(columns, rows);
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t column = 0; column < columns; ++column) {
        target.data[column * target.stride + row] = source.data[row * source.stride + column];
      }
    }
    return target;
  }

  static void copy(Matrix source, Matrix target, int64_t rows, int64_t columns, float factor = 1) {
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t column = 0; column < columns; column += kLanes) {
        store(hn::Mul(load(source.data + row * source.stride + column, columns - column), splat(factor)),
              target.data + row * target.stride + column, columns - column);
      }
    }
  }

 private:
  size_t taken_ = 0;
};

Matrix from_row(Matrix matrix, int64_t row) { return {matrix.data + row * matrix.stride, matrix.stride}; }

/// Tiny weights become 0: as denormal numbers they would slow the products that follow many times over.
HWY_INLINE Vector softmax_exp(Vector x) {
  const Vector least = splat(-50);
  return hn::IfThenZeroElse(hn::Lt(x, least), hn::Exp(kFloats, hn::Max(x, least)));
}

/// Hides the keys that a query may not see and the room after the last key. Returns the length with that room.
int64_t hide_keys(const Head& head, int64_t query, float* scores) {
  const int64_t visible = head.causal ? query + 1 + head.keys - head.queries : head.keys;
  const int64_t length = round_up(head.keys, kLanes);
  std::fill(scores + visible, scores + length, -INFINITY);
  return length;
}

float query_scale(const Head& head) { return 1 / std::sqrt(static_cast<float>(head.width)); }

}  // namespace

void attend(const Head& head) {
  const Mask mask = head.mask;
  Workspace space;
  const Matrix q = space.copy_of(head.q, head.queries, head.width, query_scale(head));
  const Matrix k_t = space.transpose_of(head.k, head.keys, head.width);
  const Matrix v = space.copy_of(head.v, head.keys, head.width);
  const Matrix scores = space.take(std::min(kTile, head.queries), head.keys);
  const Matrix out = space.take(std::min(kTile, head.queries), head.width);
  for (int64_t first = 0; first < head.queries; first += kTile) {
    const int64_t rows = std::min(kTile, head.queries - first);
    multiply(plain(from_row(q, first)), k_t, scores, rows, head.keys, head.width, false);
    float sums[kTile];
    for (int64_t row = 0; row < rows; ++row) {
      float* line = from_row(scores, row).data;
      const int64_t length = hide_keys(head, first + row, line);
      Vector largest = load(line);
      for (int64_t key = kLanes; key < length; key += kLanes) largest = hn::Max(largest, load(line + key));
      largest = hn::MaxOfLanes(kFloats, largest);
      const uint32_t seed = mask.row_seed(first + row);
      Vector sum = splat(0);
      for (int64_t key = 0; key < length; key += kLanes) {
        const Vector weight = softmax_exp(hn::Sub(load(line + key), largest));
        sum = hn::Add(sum, weight);
        store(hn::Mul(weight, keep_factors(mask, seed, key)), line + key);
      }
      sums[row] = hn::ReduceSum(kFloats, sum);
      head.log_sums[first + row] = hn::GetLane(largest) + std::log(sums[row]);
    }
    multiply(plain(scores), v, out, rows, head.width, head.keys, false);
    for (int64_t row = 0; row < rows; ++row) {
      Workspace::copy(from_row(out, row), from_row(head.out, first + row), 1, head.width, 1 / sums[row]);
    }
  }
}

void attend_backward(const Head& head, const HeadGradients& gradients) {
  const Mask mask = head.mask;
  Workspace space;
  const Matrix q = space.copy_of(head.q, head.queries, head.width, query_scale(head));
  const Matrix k_t = space.transpose_of(head.k, head.keys, head.width);
  const Matrix k = space.copy_of(head.k, head.keys, head.width);
  const Matrix weights = space.take(std::min(kTile, head.queries), head.keys);
  const Matrix grad_q = space.take(std::min(kTile, head.queries), head.width);
  const Matrix grad_scores = space.take(std::min(kTile, head.queries), head.keys);
  const Matrix v_t = space.transpose_of(head.v, head.keys, head.width);
  const Matrix grad_out = space.copy_of(gradients.out, head.queries, head.width);
  const Matrix grad_k = space.take(head.keys, head.width);
  const Matrix grad_v = space.take(head.keys, head.width);
  for (int64_t first = 0; first < head.queries; first += kTile) {
    const int64_t rows = std::min(kTile, head.queries - first);
    multiply(plain(from_row(q, first)), k_t, weights, rows, head.keys, head.width, false);
    multiply(plain(from_row(grad_out, first)), v_t, grad_scores, rows, head.keys, head.width, false);
    for (int64_t row = 0; row < rows; ++row) {
      const int64_t query = first + row;
      // The weighted mean of the weights' gradients equals the output times its gradient.
      Vector mean = splat(0);
      for (int64_t column = 0; column < head.width; column += kLanes) {
        mean = hn::MulAdd(load(from_row(head.out, query).data + column, head.width - column),
                          load(from_row(grad_out, query).data + column), mean);
      }
      mean = hn::SumOfLanes(kFloats, mean);
      float* line = from_row(weights, row).data;
      float* grad_line = from_row(grad_scores, row).data;
      const int64_t length = hide_keys(head, query, line);
      const Vector log_sum = splat(head.log_sums[query]);
      const uint32_t seed = mask.row_seed(query);
      for (int64_t key = 0; key < length; key += kLanes) {
        const Vector weight = softmax_exp(hn::Sub(load(line + key), log_sum));
        const Vector kept = keep_factors(mask, seed, key);
        store(hn::Mul(weight, kept), line + key);
        store(hn::Mul(weight, hn::MulSub(load(grad_line + key), kept, mean)), grad_line + key);
      }
    }
    multiply(transposed(weights), from_row(grad_out, first), grad_v, head.keys, head.width, rows, true);
    multiply(transposed(grad_scores), from_row(q, first), grad_k, head.keys, head.width, rows, true);
    multiply(plain(grad_scores), k, grad_q, rows, head.width, head.keys, false);
    Workspace::copy(grad_q, from_row(gradients.q, first), rows, head.width, query_scale(head));
  }
  Workspace::copy(grad_k, gradients.k, head.keys, head.width);
  Workspace::copy(grad_v, gradients.v, head.keys, head.width);
}

}  // namespace cognate::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cognate::kernels::cpu {

HWY_EXPORT(attend);
HWY_EXPORT(attend_backward);

void attend(const Head& head) { HWY_DYNAMIC_DISPATCH(attend)(head); }

void attend_backward(const Head& head, const HeadGradients& gradients) {
  HWY_DYNAMIC_DISPATCH(attend_backward)(head, gradients);
}

}  // namespace cognate::kernels::cpu
#endif
