// Matrix products by Winograd's inner product, in which two terms share one multiplication:
//
//   a0 b0 + a1 b1 = (a0 + b1) (a1 + b0) - a0 a1 - b0 b1
//
// The last two terms depend on one side alone, so they are summed once, as that side is packed. Half of a panel's
// columns are computed this way and half as usual, which keeps both the adders and the multipliers busy.
//
// Two measures keep the rounding near that of a plain sum. Each row and column is scaled by a power of two, so that
// neither side drowns in a0 + b1. And every second pair takes -(a0 - b1) (a1 - b0), so that the extra terms cancel
// where a side's elements all have one sign.

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "kernels/cpu/targets.h"

#define HWY_TARGET_INCLUDE "kernels/cpu/paired_loops.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include "kernels/cpu/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cognate::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr int64_t kRows = 5;  // with two vectors each, which leaves 6 of 16 registers for the operands
constexpr int64_t kPanel = 2 * kLanes;
constexpr int64_t kStep = 4;  // two pairs, one of each sign
constexpr int64_t kDepth = 256;
/// Of the left side's copy, whose rows end in their unit and their sum of a0 a1.
constexpr int64_t kStride = kDepth + kLine;

/// The depth is cut into parts of one span, with zeros after the end. A panel's part is [span, kPanel], and then the
/// units and the sums of b0 b1 for its first vector of columns.
struct Parts {
  explicit Parts(int64_t whole) : depth(whole), count((whole + kDepth - 1) / kDepth) {
    span = round_up((depth + count - 1) / count, kStep);
  }
  int64_t filled(int64_t part) const { return std::clamp<int64_t>(depth - part * span, 0, span); }
  int64_t size() const { return (span + 1) * kPanel; }

  int64_t depth, count, span;
};

/// The greatest power of two that is no greater; 0 for the tiniest numbers.
HWY_INLINE Vector unit_of(Vector largest) { return hn::And(largest, splat(INFINITY)); }
HWY_INLINE Vector inverse_of(Vector unit) { return hn::Div(splat(1), hn::Max(unit, splat(FLT_MIN))); }

void scale_columns(float* part, int64_t span) {
  Vector most[2] = {splat(0), splat(0)};
  for (int64_t k = 0; k < span; k += 2) {
    for (int64_t i = 0; i < 2; ++i) most[i] = hn::Max(most[i], hn::Abs(load(part + (k + i) * kPanel)));
  }
  const Vector unit = unit_of(hn::Max(most[0], most[1]));
  const Vector inverse = inverse_of(unit);
  Vector sum = splat(0);
  for (float* at = part; at < part + span * kPanel; at += kStep * kPanel) {
    Vector b[kStep];
    for (int64_t i = 0; i < kStep; ++i) store(b[i] = hn::Mul(load(at + i * kPanel), inverse), at + i * kPanel);
    sum = hn::Add(sum, hn::MulSub(b[0], b[1], hn::Mul(b[2], b[3])));
  }
  store(unit, part + span * kPanel);
  store(sum, part + span * kPanel + kLanes);
}

/// Copies a row, fills it up to whole lines, and notes its unit. `to` may be `from`.
HWY_INLINE void copy_row(const float* from, const float* next, float* to, int64_t filled, int64_t span) {
  Vector most = splat(0);
  const int64_t whole = filled / kLine * kLine;
  for (int64_t line = 0; line < whole; line += kLine) {
    hwy::Prefetch(next + line);
    for (int64_t at = line; at < line + kLine; at += kLanes) {
      const Vector a = load(from + at);
      most = hn::Max(most, hn::Abs(a));
      store(a, to + at);
    }
  }
  for (int64_t at = whole; at < round_up(span, kLine); at += kLanes) {
    const Vector a = at < filled ? load(from + at, filled - at) : splat(0);
    most = hn::Max(most, hn::Abs(a));
    store(a, to + at);
  }
  to[kDepth] = hn::GetLane(unit_of(hn::MaxOfLanes(kFloats, most)));
}

HWY_INLINE void scale_row(float* row, int64_t span) {
  const Vector inverse = inverse_of(splat(row[kDepth]));
  Vector sums[kLine / kLanes];
  for (Vector& sum : sums) sum = splat(0);
  for (float* line = row; line < row + span; line += kLine) {
    for (int64_t i = 0; i < kLine / kLanes; ++i) {
      const Vector a = hn::Mul(load(line + i * kLanes), inverse);
      store(a, line + i * kLanes);
      sums[i] = hn::MulAdd(a, hn::Reverse2(kFloats, a), sums[i]);
    }
  }
  for (int64_t i = 1; i < kLine / kLanes; ++i) sums[0] = hn::Add(sums[0], sums[i]);
  row[kDepth + 1] = hn::ReduceSum(kFloats, hn::Mul(sums[0], hn::Dup128VecFromValues(kFloats, 1, 0, -1, 0)));
}

HWY_NOINLINE void prepare_left(Strided a, float* to, int64_t rows, int64_t filled, int64_t span) {
  if (a.column_stride != 1) {
    copy_columns(a, {to, kStride}, rows, filled);
    a = {to, kStride};
  }
  // Scaling keeps a row behind, so that it does not wait for the unit.
  for (int64_t row = 0; row <= rows; ++row) {
    if (row < rows) copy_row(a.from(row).data, a.from(row + 2).data, to + row * kStride, filled, span);
    if (row > 0) scale_row(to + (row - 1) * kStride, span);
  }
}

/// Two rows of a panel.
struct Pair {
  Vector paired0, plain0, paired1, plain1;
};

/// Adds two terms to each of a row's sums. GCC's own code for this spills the sums, and runs at half the speed.
template <bool Negates>
HWY_INLINE void add_terms(const float* a, const Pair& b, Vector& paired, Vector& plain) {
  Vector a0 = splat(a[0]);
  Vector a1 = splat(a[1]);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm volatile(
      "vfmadd231ps %[plain0], %[a0], %[plain]\n"
      "vfmadd231ps %[plain1], %[a1], %[plain]\n"
      ".if %c[negates]\n"
      "vsubps %[paired1], %[a0], %[a0]\n"
      "vsubps %[paired0], %[a1], %[a1]\n"
      "vfnmadd231ps %[a0], %[a1], %[paired]\n"
      ".else\n"
      "vaddps %[paired1], %[a0], %[a0]\n"
      "vaddps %[paired0], %[a1], %[a1]\n"
      "vfmadd231ps %[a0], %[a1], %[paired]\n"
      ".endif"
      : [paired] "+v"(paired.raw), [plain] "+v"(plain.raw), [a0] "+v"(a0.raw), [a1] "+v"(a1.raw)
      : [paired0] "v"(b.paired0.raw), [plain0] "v"(b.plain0.raw), [paired1] "v"(b.paired1.raw),
        [plain1] "v"(b.plain1.raw), [negates] "i"(static_cast<int>(Negates)));
#else
  plain = hn::MulAdd(a1, b.plain1, hn::MulAdd(a0, b.plain0, plain));
  paired = Negates ? hn::NegMulAdd(hn::Sub(a0, b.paired1), hn::Sub(a1, b.paired0), paired)
                   : hn::MulAdd(hn::Add(a0, b.paired1), hn::Add(a1, b.paired0), paired);
#endif
}

HWY_INLINE Pair load_pair(const float* b) {
  for (int64_t line = 0; line < 2 * kPanel; line += kLine) hwy::Prefetch(b + 8 * kPanel + line);
  return {load(b), load(b + kLanes), load(b + kPanel), load(b + kPanel + kLanes)};
}

/// Takes the extra terms out and undoes the scaling. `a_end` and `b_end` are where each side keeps those.
HWY_INLINE void finish_row(Vector paired, Vector plain, const float* a_end, const float* b_end, const float* start,
                           float* c, int64_t columns) {
  const auto write = [&](Vector sum, int64_t at) HWY_ATTR {
    const Vector first = start == nullptr ? splat(0) : load(start + at, columns - at);
    store(hn::MulAdd(sum, splat(a_end[0]), first), c + at, columns - at);
  };
  write(hn::Mul(hn::Sub(paired, hn::Add(splat(a_end[1]), load(b_end + kLanes))), load(b_end)), 0);
  if (columns > kLanes) write(plain, kLanes);
}

template <int64_t... Row>
HWY_INLINE void multiply_rows(std::integer_sequence<int64_t, Row...> /*rows*/, const float* a, const float* b,
                              Strided start, Matrix c, int64_t columns, int64_t span) {
  Vector paired[] = {(void(Row), splat(0))...};
  Vector plain[] = {(void(Row), splat(0))...};
  for (const float* at = a; at < a + span; at += kStep, b += kStep * kPanel) {
    const Pair first = load_pair(b);
    (add_terms<false>(at + Row * kStride, first, paired[Row], plain[Row]), ...);
    const Pair second = load_pair(b + 2 * kPanel);
    (add_terms<true>(at + Row * kStride + 2, second, paired[Row], plain[Row]), ...);
  }
  if (HWY_LIKELY(columns >= kPanel)) {
    (finish_row(paired[Row], plain[Row], a + Row * kStride + kDepth, b, start.from(Row).data, c.from(Row).data, kPanel),
     ...);
  } else {
    (finish_row(paired[Row], plain[Row], a + Row * kStride + kDepth, b, start.from(Row).data, c.from(Row).data,
                columns),
     ...);
  }
}

template <int64_t Rows = kRows>
HWY_INLINE void multiply_panel(const float* a, const float* b, Strided start, Matrix c, int64_t rows, int64_t columns,
                               int64_t span) {
  if constexpr (Rows > 1) {
    if (HWY_UNLIKELY(rows < Rows)) return multiply_panel<Rows - 1>(a, b, start, c, rows, columns, span);
  }
  multiply_rows(std::make_integer_sequence<int64_t, Rows>(), a, b, start, c, columns, span);
}

int64_t panel_size(int64_t depth) {
  const Parts parts(depth);
  return parts.count * parts.size();
}

void pack(Strided b, int64_t depth, int64_t columns, int64_t first, int64_t last, float* packed) {
  const Parts parts(depth);

  constexpr int64_t kTogether = 8;  // so that the source is read in runs
  for (int64_t group = first; group < last; group += kTogether) {
    const int64_t panels = std::min(kTogether, last - group);
    for (int64_t part = 0; part < parts.count; ++part) {
      float* const to = packed + (group * parts.count + part) * parts.size();
      const int64_t stride = parts.count * parts.size();
      const int64_t filled = parts.filled(part);
      copy_to_panels<kPanel>(b.from(part * parts.span, group * kPanel), filled,
                             std::min(panels * kPanel, columns - group * kPanel), to, stride);
      for (float* panel = to; panel < to + panels * stride; panel += stride) {
        std::fill(panel + filled * kPanel, panel + parts.span * kPanel, 0);
        scale_columns(panel, parts.span);
      }
    }
  }
}

/// A panel stays in the first-level cache, while it passes the left side, which stays in the second.
void multiply(const Product& product) {
  const auto [a, packed, first_start, c, rows, columns, depth] = product;
  thread_local hwy::AlignedVector<float> buffer;
  buffer.resize(std::max<size_t>(buffer.size(), rows * kStride));
  float* const left = buffer.data();
  const Parts parts(depth);
  for (int64_t part = 0; part < parts.count; ++part) {
    prepare_left(a.from(0, part * parts.span), left, rows, parts.filled(part), parts.span);
    const Strided start = part == 0 ? first_start : c;
    for (int64_t column = 0; column < columns; column += kPanel) {
      const float* const panel = packed + (column / kPanel * parts.count + part) * parts.size();
      for (int64_t row = 0; row < rows; row += kRows) {
        for (int64_t i = 0; i < kRows; ++i) hwy::Prefetch(c.data + (row + i) * c.stride + column);
        multiply_panel(left + row * kStride, panel, start.from(row, column), c.from(row, column), rows - row,
                       columns - column, parts.span);
      }
    }
  }
}

}  // namespace

Multiplier paired_multiplier() { return {kRows, kPanel, 2 * kDepth, panel_size, pack, multiply}; }

}  // namespace cognate::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cognate::kernels::cpu {

HWY_EXPORT(paired_multiplier);

Multiplier paired_multiplier() { return HWY_DYNAMIC_DISPATCH(paired_multiplier)(); }

}  // namespace cognate::kernels::cpu
#endif
