// The innermost part of a matrix product, and transposition. Highway includes this once for each instruction set.
#if defined(COGNATE_KERNELS_CPU_BLOCK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef COGNATE_KERNELS_CPU_BLOCK_INL_H
#undef COGNATE_KERNELS_CPU_BLOCK_INL_H
#else
#define COGNATE_KERNELS_CPU_BLOCK_INL_H
#endif

#include <hwy/cache_control.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cognate::kernels::cpu::HWY_NAMESPACE {

constexpr int64_t kProductRows = 6;
constexpr int64_t kLine = 16;  // floats in a cache line

/// c = start + a b for `rows` rows, at most Rows, and `columns` columns, at most Vectors * kLanes. The sums stay in
/// registers. b must be readable to the full width; `start` may be null. The second half of b's columns may lie `gap`
/// further on.
template <int64_t Vectors, int64_t Rows = kProductRows>
HWY_INLINE void multiply_block(Strided a, Strided b, Strided start, Matrix c, int64_t rows, int64_t columns,
                               int64_t depth, int64_t gap = 0) {
  if constexpr (Rows > 1) {
    if (HWY_UNLIKELY(rows < Rows)) return multiply_block<Vectors, Rows - 1>(a, b, start, c, rows, columns, depth, gap);
  }
  Vector sums[Rows][Vectors];
  HWY_UNROLL(6)
  for (int64_t row = 0; row < Rows; ++row) {
    HWY_UNROLL(4)
    for (int64_t i = 0; i < Vectors; ++i) sums[row][i] = splat(0);
  }
  HWY_UNROLL(4)
  for (int64_t k = 0; k < depth; ++k, a.data += a.column_stride, b.data += b.row_stride) {
    Vector right[Vectors];
    HWY_UNROLL(4)
    for (int64_t i = 0; i < Vectors; ++i) right[i] = load(b.data + i * kLanes + (2 * i < Vectors ? 0 : gap));
    HWY_UNROLL(6)
    for (int64_t row = 0; row < Rows; ++row) {
      const Vector factor = splat(a.data[row * a.row_stride]);
      HWY_UNROLL(4)
      for (int64_t i = 0; i < Vectors; ++i) sums[row][i] = hn::MulAdd(factor, right[i], sums[row][i]);
    }
  }
  const auto finish = [&](int64_t count) HWY_ATTR __attribute__((always_inline)) {
    HWY_UNROLL(6)
    for (int64_t row = 0; row < Rows; ++row) {
      HWY_UNROLL(4)
      for (int64_t i = 0; i < Vectors; ++i) {
        const int64_t left = count - i * kLanes;
        if (left <= 0) continue;
        Vector sum = sums[row][i];
        if (start.data != nullptr) sum = hn::Add(sum, load(start.data + row * start.row_stride + i * kLanes, left));
        store(sum, c.data + row * c.stride + i * kLanes, left);
      }
    }
  };
  HWY_LIKELY(columns >= Vectors * kLanes) ? finish(Vectors * kLanes) : finish(columns);
}

/// to[column][row] = from[row][column] * factor. `from` has a column stride of 1.
HWY_INLINE void transpose(Strided from, Matrix to, int64_t rows, int64_t columns, float factor = 1) {
  int64_t whole_rows = 0;
  int64_t whole_columns = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::Full128<float> four;
  whole_rows = rows / 4 * 4;
  whole_columns = columns / 4 * 4;
  for (int64_t row = 0; row < whole_rows; row += 4) {
    for (int64_t column = 0; column < whole_columns; column += 4) {
      const auto line = [&](int64_t i) HWY_ATTR {
        return hn::Mul(hn::LoadU(four, from.data + (row + i) * from.row_stride + column), hn::Set(four, factor));
      };
      const auto even_low = hn::InterleaveLower(four, line(0), line(2));
      const auto odd_low = hn::InterleaveLower(four, line(1), line(3));
      const auto even_high = hn::InterleaveUpper(four, line(0), line(2));
      const auto odd_high = hn::InterleaveUpper(four, line(1), line(3));
      float* out = to.data + column * to.stride + row;
      hn::StoreU(hn::InterleaveLower(four, even_low, odd_low), four, out);
      hn::StoreU(hn::InterleaveUpper(four, even_low, odd_low), four, out + to.stride);
      hn::StoreU(hn::InterleaveLower(four, even_high, odd_high), four, out + 2 * to.stride);
      hn::StoreU(hn::InterleaveUpper(four, even_high, odd_high), four, out + 3 * to.stride);
    }
  }
#endif
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = row < whole_rows ? whole_columns : 0; column < columns; ++column) {
      to.data[column * to.stride + row] = from.data[row * from.row_stride + column] * factor;
    }
  }
}

/// to = from * factor. `from` has a column stride of 1.
HWY_INLINE void copy(Strided from, Matrix to, int64_t rows, int64_t columns, float factor = 1) {
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < columns; column += kLanes) {
      store(hn::Mul(load(from.data + row * from.row_stride + column, columns - column), splat(factor)),
            to.data + row * to.stride + column, columns - column);
    }
  }
}

/// The same as `copy` for a matrix with a row stride of 1, whose columns may lie far apart.
HWY_INLINE void copy_columns(Strided from, Matrix to, int64_t rows, int64_t columns) {
  for (int64_t first = 0; first < columns; first += kLine) {
    for (int64_t next = first + kLine; next < first + 2 * kLine; ++next) {
      for (int64_t row = 0; row < rows + kLine - 1; row += kLine) hwy::Prefetch(from.from(row, next).data);
    }
    transpose(from.from(0, first).transposed(), to.from(0, first), std::min(kLine, columns - first), rows);
  }
}

/// b [depth, columns], one of whose strides is 1, becomes panels [depth, Width] that start `stride` apart. The last one
/// is filled up with zeros.
template <int64_t Width>
HWY_INLINE void copy_to_panels(Strided b, int64_t depth, int64_t columns, float* to, int64_t stride) {
  if (columns % Width != 0) std::fill_n(to + columns / Width * stride, depth * Width, 0);
  // Either way, the source is read in runs.
  const int64_t run = b.column_stride == 1 ? 8 : depth;
  for (int64_t k = 0; k < depth; k += run) {
    for (int64_t column = 0; column < columns; column += Width) {
      const Matrix panel{to + column / Width * stride + k * Width, Width};
      const int64_t count = std::min(Width, columns - column);
      if (b.column_stride == 1) {
        copy(b.from(k, column), panel, std::min(run, depth - k), count);
      } else {
        transpose(b.from(0, column).transposed(), panel, count, depth);
      }
    }
  }
}

// For a Multiplier whose panels are those.
template <int64_t Width>
int64_t dense_panel_size(int64_t depth) {
  return depth * Width;
}
template <int64_t Width>
void pack_densely(Strided b, int64_t depth, int64_t columns, int64_t first, int64_t last, float* packed) {
  copy_to_panels<Width>(b.from(0, first * Width), depth, std::min(last * Width, columns) - first * Width,
                        packed + first * depth * Width, depth * Width);
}

}  // namespace cognate::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
