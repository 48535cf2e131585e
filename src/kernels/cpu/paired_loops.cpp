// Matrix products by Winograd's inner product, in which two terms share one multiplication:
//
//   a0 b0 + a1 b1 = (a0 + b1) (a1 + b0) - a0 a1 - b0 b1
//
// The last two terms depend on one side alone, so they are summed once, as that side is packed. Half of a panel's
// columns are computed this way and half as usual, which keeps both the adders and the multipliers busy.
//
// Two measures keep the rounding near that of a plain sum. Each row and column is scaled by a power of two, so that
// neither side drowns in a0 + b1. And every second pair takes -(a0 - b1) (a1 - b0), so that the extra terms cancel
// where a side's elements all have one sign. Even so, an element's error follows the norms of its row and column, and
// not the sizes of its own terms.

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
/// The result is summed in a tile, over this depth and for this many columns, and then written in runs. A panel at a
/// time would go to memory at a stride of whole pages, which is very slow where those lie side by side.
constexpr int64_t kTileDepth = 2 * kDepth;
constexpr int64_t kTileColumns = 128;
/// Of the left side's copy, whose rows end in their unit and their sum of a0 a1.
constexpr int64_t kStride = kDepth + kLine;

/// The depth is cut into parts of kDepth, the last of which is filled up to whole steps. A panel's part is [span,
/// kPanel], and then the units and the sums of b0 b1 for its first vector of columns.
struct Part {
  Part(int64_t depth, int64_t k)
      : filled(std::min(kDepth, depth - k)), span(round_up(filled, kStep)), place((k + k / kDepth) * kPanel) {}

  int64_t filled;
  int64_t span;
  int64_t place;  // in a panel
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

/// Fills `sums` [rows, kPanel]. It stands alone, since with any other code around it GCC may spill a register.
template <int64_t... Row>
HWY_NOINLINE void sum_rows(std::integer_sequence<int64_t, Row...> /*rows*/, const float* a, const float* b,
                           int64_t span, float* sums) {
  Vector paired[] = {(void(Row), splat(0))...};
  Vector plain[] = {(void(Row), splat(0))...};
  const float* const end = a + span;
  do {
    const Pair first = load_pair(b);
    (add_terms<false>(a + Row * kStride, first, paired[Row], plain[Row]), ...);
    const Pair second = load_pair(b + 2 * kPanel);
    (add_terms<true>(a + Row * kStride + 2, second, paired[Row], plain[Row]), ...);
    b += kStep * kPanel;
  } while ((a += kStep) < end);
  ((store(paired[Row], sums + Row * kPanel), store(plain[Row], sums + Row * kPanel + kLanes)), ...);
}

/// Puts a part's products into `tile` [rows, kPanel], or adds them.
template <int64_t Rows = kRows>
HWY_INLINE void multiply_part(const float* a, const float* b, int64_t span, int64_t rows, float* tile, bool adds) {
  if constexpr (Rows > 1) {
    if (HWY_UNLIKELY(rows < Rows)) return multiply_part<Rows - 1>(a, b, span, rows, tile, adds);
  }
  HWY_ALIGN float sums[Rows * kPanel];
  sum_rows(std::make_integer_sequence<int64_t, Rows>(), a, b, span, sums);
  const Vector units = load(b + span * kPanel);
  const Vector extra = load(b + span * kPanel + kLanes);
  HWY_UNROLL(5)
  for (int64_t row = 0; row < Rows; ++row, tile += kPanel) {
    const float* const a_end = a + row * kStride + kDepth;
    const Vector paired = hn::Mul(hn::Sub(load(sums + row * kPanel), hn::Add(splat(a_end[1]), extra)), units);
    const Vector plain = load(sums + row * kPanel + kLanes);
    store(hn::MulAdd(paired, splat(a_end[0]), adds ? load(tile) : splat(0)), tile);
    store(hn::MulAdd(plain, splat(a_end[0]), adds ? load(tile + kLanes) : splat(0)), tile + kLanes);
  }
}

int64_t panel_size(int64_t depth) { return (round_up(depth, kStep) + round_up(depth, kDepth) / kDepth) * kPanel; }

void pack(Strided b, int64_t depth, int64_t columns, int64_t first, int64_t last, float* packed) {
  constexpr int64_t kTogether = 8;  // so that the source is read in runs
  const int64_t stride = panel_size(depth);
  for (int64_t group = first; group < last; group += kTogether) {
    const int64_t panels = std::min(kTogether, last - group);
    for (int64_t k = 0; k < depth; k += kDepth) {
      const auto [filled, span, place] = Part(depth, k);
      float* const to = packed + group * stride + place;
      copy_to_panels<kPanel>(b.from(k, group * kPanel), filled, std::min(panels * kPanel, columns - group * kPanel), to,
                             stride);
      for (float* panel = to; panel < to + panels * stride; panel += stride) {
        std::fill(panel + filled * kPanel, panel + span * kPanel, 0);
        scale_columns(panel, span);
      }
    }
  }
}

/// Fills `tile` with panels [rows, kPanel] for the depth from `first` on, whose left side is in `left`. A panel's part
/// stays in the first-level cache, while it passes the left side, which stays in the second.
void fill_tile(const Product& product, const float* left, int64_t first, float* tile) {
  const auto [a, packed, start, c, rows, columns, depth] = product;
  int64_t fetched = 0;  // lines of the result
  for (int64_t k = first; k < std::min(depth, first + kTileDepth); k += kDepth, left += rows * kStride) {
    const auto [filled, span, place] = Part(depth, k);
    for (int64_t column = 0; column < columns; column += kPanel) {
      const float* const panel = packed + column / kPanel * panel_size(depth) + place;
      for (int64_t row = 0; row < rows; row += kRows) {
        constexpr int64_t kLines = kTileColumns / kLine;
        for (const int64_t end = std::min(fetched + kRows * kPanel / kLine, rows * kLines); fetched < end; ++fetched)
          hwy::Prefetch(c.from(fetched / kLines, fetched % kLines * kLine).data);
        multiply_part(left + row * kStride, panel, span, rows - row, tile + column * rows + row * kPanel, k > first);
      }
    }
  }
}

void write_tile(const Product& product, const float* tile) {
  const auto [a, packed, start, c, rows, columns, depth] = product;
  for (int64_t row = 0; row < rows; ++row) {
    for_each_vector(columns, [&](int64_t at, auto left) HWY_ATTR {
      const auto column = static_cast<size_t>(at);
      const Vector sum = load(tile + (column / kPanel * rows + row) * kPanel + column % kPanel);
      store(start.data == nullptr ? sum : hn::Add(sum, load(start.from(row).data + at, left)), c.from(row, at).data,
            left);
    });
  }
}

void multiply(const Product& product) {
  const auto [a, packed, start, c, rows, columns, depth] = product;
  thread_local hwy::AlignedVector<float> buffer;
  float* const tile = room_in(buffer, rows * (kTileColumns + kTileDepth / kDepth * kStride));
  float* const left = tile + rows * kTileColumns;
  for (int64_t first = 0; first < depth; first += kTileDepth) {
    for (int64_t k = first; k < std::min(depth, first + kTileDepth); k += kDepth) {
      const Part part(depth, k);
      prepare_left(a.from(0, k), left + (k - first) / kDepth * rows * kStride, rows, part.filled, part.span);
    }
    for (int64_t column = 0; column < columns; column += kTileColumns) {
      const Product some{a,
                         packed + column / kPanel * panel_size(depth),
                         (first == 0 ? start : c).from(0, column),
                         c.from(0, column),
                         rows,
                         std::min(kTileColumns, columns - column),
                         depth};
      fill_tile(some, left, first, tile);
      write_tile(some, tile);
    }
  }
}

}  // namespace

Multiplier paired_multiplier() { return {kRows, kPanel, kTileDepth, panel_size, pack, multiply}; }

}  // namespace cognate::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cognate::kernels::cpu {

HWY_EXPORT(paired_multiplier);

Multiplier paired_multiplier() { return HWY_DYNAMIC_DISPATCH(paired_multiplier)(); }

}  // namespace cognate::kernels::cpu
#endif
