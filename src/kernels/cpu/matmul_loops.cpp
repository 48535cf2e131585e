// Matrix products. Six rows of the left side stay in the first-level cache, while they pass some panels of the right
// side that stay in the second.

#include <algorithm>

#include "kernels/cpu/targets.h"

#define HWY_TARGET_INCLUDE "kernels/cpu/matmul_loops.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include "kernels/cpu/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cognate::kernels::cpu::HWY_NAMESPACE {
namespace {

// A block of the result fills most of the registers: 12 of AVX2's 16, and 24 of AVX-512's 32.
constexpr int64_t kVectors = kLanes == 16 ? 4 : 2;
constexpr int64_t kPanel = kVectors * kLanes;
constexpr int64_t kDepth = 256;
constexpr int64_t kColumns = 128;
constexpr int64_t kFewRows = 2;
/// Of the left side's copy. Rows a power of two apart would all fall in the same cache sets.
constexpr int64_t kStride = kDepth + kLine;

/// Each group of six rows becomes [depth, 6], at the place of its first row.
void copy_transposed(Strided a, float* to, int64_t rows, int64_t depth) {
  for (int64_t k = 0; k < depth; ++k) {
    const float* line = a.data + k * a.column_stride;
    for (int64_t row = 0; row < rows; row += kLine) hwy::Prefetch(line + 8 * a.column_stride + row);
    for (int64_t row = 0; row < rows; row += kProductRows) {
      for (int64_t i = 0; i < std::min(kProductRows, rows - row); i += kLanes) {
        store(load(line + row + i, rows - row - i), to + row * kStride + k * kProductRows + i);
      }
    }
  }
}

/// The part of the product from depth `k` on, whose left side is in `left`.
template <bool Transposed>
void multiply_part(const Product& product, const float* left, int64_t k, int64_t span) {
  const auto [a, packed, first_start, c, rows, columns, depth] = product;
  const Strided start = k == 0 ? first_start : c;
  for (int64_t first = 0; first < columns; first += kColumns) {
    for (int64_t row = 0; row < rows; row += kProductRows) {
      const Strided own{left + row * kStride, Transposed ? 1 : kStride, Transposed ? kProductRows : 1};
      const int64_t end = std::min(columns, first + kColumns);
      const auto panel_at = [&](int64_t column) { return Strided{packed + column * depth + k * kPanel, kPanel}; };
      int64_t column = first;
      if constexpr (kVectors == 2) {
        // So few rows have too few sums in one panel to fill the pipeline.
        for (; rows - row <= kFewRows && column + kPanel < end; column += 2 * kPanel) {
          multiply_block<2 * kVectors, kFewRows>(own, panel_at(column), start.from(row, column), c.from(row, column),
                                                 rows - row, columns - column, span, (depth - 1) * kPanel);
        }
      }
      for (; column < end; column += kPanel) {
        for (int64_t i = 0; i < kProductRows; ++i) hwy::Prefetch(c.data + (row + i) * c.stride + column);
        multiply_block<kVectors>(own, panel_at(column), start.from(row, column), c.from(row, column), rows - row,
                                 columns - column, span);
      }
    }
  }
}

void multiply(const Product& product) {
  thread_local hwy::AlignedVector<float> buffer;
  float* const left = room_in(buffer, round_up(product.rows, kProductRows) * kStride);
  for (int64_t k = 0; k < product.depth; k += kDepth) {
    const int64_t span = std::min(kDepth, product.depth - k);
    if (product.a.column_stride == 1) {
      copy(product.a.from(0, k), {left, kStride}, product.rows, span);
      multiply_part<false>(product, left, k, span);
    } else {
      copy_transposed(product.a.from(0, k), left, product.rows, span);
      multiply_part<true>(product, left, k, span);
    }
  }
}

}  // namespace

Multiplier plain_multiplier() {
  return {kProductRows, kPanel, 2 * kDepth, dense_panel_size<kPanel>, pack_densely<kPanel>, multiply};
}

}  // namespace cognate::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cognate::kernels::cpu {

HWY_EXPORT(plain_multiplier);

Multiplier plain_multiplier() { return HWY_DYNAMIC_DISPATCH(plain_multiplier)(); }

}  // namespace cognate::kernels::cpu
#endif
