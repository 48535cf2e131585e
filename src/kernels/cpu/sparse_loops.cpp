// Matrix products whose left side is largely zeros, as it is after a ReLU. Each row becomes a list of its other
// elements, and each of those adds one row of a panel, from the first-level cache.

#include <algorithm>

#include "kernels/cpu/targets.h"

#define HWY_TARGET_INCLUDE "kernels/cpu/sparse_loops.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include "kernels/cpu/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cognate::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr int64_t kRows = 10;
constexpr int64_t kSlabDepth = 2048;  // each slab copies the result in and out
constexpr int64_t kVectors = 8;
constexpr int64_t kPanel = kVectors * kLanes;
constexpr int64_t kDepth = (24 << 10) / (kPanel * sizeof(float));  // that many rows of a panel fit the cache

/// The elements of some rows that are not zero, end to end.
struct Lists {
  float* values;
  uint32_t* places;  // in a panel, of the row that each value multiplies
  int64_t* starts;   // of each row, and the end
  int64_t rows;
};

/// `a` has a column stride of 1.
HWY_NOINLINE void fill(Lists lists, Strided a, int64_t depth) {
  int64_t count = lists.starts[0] = 0;
  for (int64_t row = 0; row < lists.rows; ++row) {
    for (int64_t line = 0; line < depth + kLine; line += kLine) hwy::Prefetch(a.from(row + 4, line).data);
    auto place = hn::Mul(hn::Iota(kWords, 0), hn::Set(kWords, kPanel));
    for (int64_t at = 0; at < depth; at += kLanes) {
      const Vector x = load(a.data + row * a.row_stride + at, depth - at);
      const auto kept = hn::Not(hn::Eq(x, splat(0)));  // NaN too
      const auto order = hn::Compress(hn::Iota(kWords, 0), hn::RebindMask(kWords, kept));
      store(hn::TableLookupLanes(x, hn::IndicesFromVec(kFloats, order)), lists.values + count);
      hn::StoreU(hn::TableLookupLanes(place, hn::IndicesFromVec(kWords, order)), kWords, lists.places + count);
      count += static_cast<int64_t>(hn::CountTrue(kFloats, kept));
      place = hn::Add(place, hn::Set(kWords, kLanes * kPanel));
    }
    lists.starts[row + 1] = count;
  }
}

/// Adds to `c` [rows, kPanel], and meanwhile fetches the `next` part of a panel.
template <int64_t... Part>
HWY_NOINLINE void multiply_panel(std::integer_sequence<int64_t, Part...> /*parts*/, Lists lists, const float* panel,
                                 const float* next, float* c) {
  for (int64_t row = 0; row < lists.rows; ++row, c += kPanel) {
    Vector sums[] = {load(c + Part * kLanes)...};
    for (int64_t line = 0; line < (row < kDepth ? kPanel : 0); line += kLine) hwy::Prefetch(next + row * kPanel + line);
    for (int64_t i = lists.starts[row]; i < lists.starts[row + 1]; ++i) {
      const Vector factor = splat(lists.values[i]);
      const float* const b = panel + lists.places[i];
      ((sums[Part] = hn::MulAdd(factor, load(b + Part * kLanes), sums[Part])), ...);
    }
    (store(sums[Part], c + Part * kLanes), ...);
  }
}

void multiply(const Product& product) {
  const auto [a, packed, start, c, rows, columns, depth] = product;
  thread_local struct {
    hwy::AlignedVector<float> values, turned, sums;
    hwy::AlignedVector<uint32_t> places;
    hwy::AlignedVector<int64_t> starts;
  } buffers;
  const int64_t most = rows * kDepth + kLanes;
  const Lists lists{room_in(buffers.values, most), room_in(buffers.places, most), room_in(buffers.starts, rows + 1),
                    rows};
  const Matrix turned{room_in(buffers.turned, most), kDepth};
  float* const sums = room_in(buffers.sums, rows * round_up(columns, kPanel));  // as panels
  if (start.data == nullptr) {
    std::fill_n(sums, rows * round_up(columns, kPanel), 0);
  } else {
    copy_to_panels<kPanel>(start, rows, columns, sums, rows * kPanel);
  }

  const int64_t span = round_up((depth - 1) / ((depth - 1) / kDepth + 1) + 1, kLanes);
  for (int64_t k = 0; k < depth; k += span) {
    const int64_t filled = std::min(span, depth - k);
    if (a.column_stride != 1) copy_columns(a.from(0, k), turned, rows, filled);
    fill(lists, a.column_stride == 1 ? a.from(0, k) : turned, filled);
    for (int64_t column = 0; column < columns; column += kPanel) {
      const float* const panel = packed + column * depth + k * kPanel;
      const float* const next = column + kPanel < columns ? panel + depth * kPanel : packed + (k + span) * kPanel;
      multiply_panel(std::make_integer_sequence<int64_t, kVectors>(), lists, panel, next, sums + column * rows);
    }
  }
  for (int64_t column = 0; column < columns; column += kPanel)
    copy({sums + column * rows, kPanel}, c.from(0, column), rows, std::min(kPanel, columns - column));
}

}  // namespace

Multiplier sparse_multiplier() {
  return {kRows, kPanel, kSlabDepth, dense_panel_size<kPanel>, pack_densely<kPanel>, multiply};
}

}  // namespace cognate::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cognate::kernels::cpu {

HWY_EXPORT(sparse_multiplier);

Multiplier sparse_multiplier() { return HWY_DYNAMIC_DISPATCH(sparse_multiplier)(); }

}  // namespace cognate::kernels::cpu
#endif
