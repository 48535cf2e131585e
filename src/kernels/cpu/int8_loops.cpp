// Matrix products in int8. The instructions take unsigned bytes on the left, so a token's numbers are raised by 128,
// and each sum starts from minus what that adds.

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

#define COGNATE_MORE_TARGETS HWY_AVX3_DL  // which has VNNI
#include "kernels/cpu/targets.h"
#include "kernels/packed/int8_limits.h"

#define HWY_TARGET_INCLUDE "kernels/cpu/int8_loops.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cognate::kernels::cpu::HWY_NAMESPACE {
namespace {

using int8::kBlock;

constexpr hn::Repartition<uint8_t, Floats> kUnsignedBytes;
constexpr hn::Repartition<int8_t, Floats> kBytes;
constexpr hn::Repartition<int32_t, Floats> kIntegers;
using Integers = hn::Vec<decltype(kIntegers)>;

/// Two vectors, side by side.
struct Wide {
  Integers first, second;
};
HWY_INLINE Wide load_wide(const void* from) {
  const auto* const bytes = static_cast<const int8_t*>(from);
  return {hn::BitCast(kIntegers, hn::LoadU(kBytes, bytes)),
          hn::BitCast(kIntegers, hn::LoadU(kBytes, bytes + 4 * kLanes))};
}

// A column's sum has 32 bits, and `add_quads` adds four terms to each. From intrinsics, GCC's code for that spills the
// sums, and is a fifth slower at best.
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
constexpr hn::Repartition<int16_t, Floats> kSums;  // one for each half of a block; they may wrap around on the way
HWY_INLINE void add_quads(Wide& sums, Integers tokens, const Wide& weights) {
  Integers terms;
  asm volatile(
      "vpmaddubsw %[first_weights], %[tokens], %[terms]\n"
      "vpmaddubsw %[second_weights], %[tokens], %[tokens]\n"
      "vpaddw %[terms], %[first], %[first]\n"
      "vpaddw %[tokens], %[second], %[second]"
      :
      [first] "+v"(sums.first.raw), [second] "+v"(sums.second.raw), [tokens] "+&v"(tokens.raw), [terms] "=&v"(terms.raw)
      : [first_weights] "v"(weights.first.raw), [second_weights] "v"(weights.second.raw));
}
HWY_INLINE Integers total_of(Integers sums) {
  return hn::WidenMulPairwiseAdd(kIntegers, hn::BitCast(kSums, sums), hn::Set(kSums, 1));
}
#else
constexpr auto kSums = kIntegers;
HWY_INLINE void add_quad(Integers& sums, Integers tokens, Integers weights) {
#if HWY_TARGET == HWY_AVX3_DL
  asm volatile("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(tokens.raw), "v"(weights.raw));
#else
  sums = hn::SumOfMulQuadAccumulate(kSums, hn::BitCast(kUnsignedBytes, tokens), hn::BitCast(kBytes, weights), sums);
#endif
}
HWY_INLINE void add_quads(Wide& sums, Integers tokens, const Wide& weights) {
  add_quad(sums.first, tokens, weights.first);
  add_quad(sums.second, tokens, weights.second);
}
HWY_INLINE Integers total_of(Integers sums) { return sums; }
#endif

constexpr int32_t kRaise = 128;
constexpr int64_t kRows = 6;
constexpr int64_t kWide = 2 * kLanes;
constexpr int64_t kWides = kLanes == 16 ? 2 : 1;
constexpr int64_t kPanel = kWides * kWide;
constexpr int64_t kColumns = 128;
constexpr int64_t kQuads = kBlock / 4;

/// A panel is one of these for each block, and then each column's step.
struct WeightBlock {
  int32_t starts[kPanel];
  int8_t quads[kQuads][kPanel][4];
};
struct alignas(64) TokenBlock {
  uint8_t numbers[kRows][kBlock];
  float steps[kRows];
};

constexpr int64_t blocks_in(int64_t depth) { return round_up(depth, kBlock) / kBlock; }

/// Calls `work(block, numbers)` for each block of a row, the last of which is filled up with zeros.
template <typename Work>
HWY_INLINE void for_each_block(const float* row, int64_t depth, const Work& work) {
  for (int64_t block = 0; block < depth / kBlock; ++block) work(block, row + block * kBlock);
  if (depth % kBlock == 0) return;
  float last[kBlock] = {};
  std::copy_n(row + depth / kBlock * kBlock, depth % kBlock, last);
  work(depth / kBlock, last);
}

/// It is not finite if one of the numbers is not.
template <bool OfWeights>
HWY_INLINE float least_step(const float* numbers) {
  Vector largest = splat(0);
  Vector squares = splat(0);
  HWY_UNROLL(8)
  for (int64_t at = 0; at < kBlock; at += kLanes) {
    const Vector x = load(numbers + at);
    largest = hn::Max(largest, hn::Abs(x));
    if (OfWeights) largest = hn::Max(largest, hn::Abs(hn::Add(x, hn::Reverse2(kFloats, x))));
    squares = hn::MulAdd(x, x, squares);
  }
  const float first = hn::ReduceSum(kFloats, hn::Mul(squares, hn::Dup128VecFromValues(kFloats, 1, 1, 0, 0)));
  const float second = hn::ReduceSum(kFloats, hn::Mul(squares, hn::Dup128VecFromValues(kFloats, 0, 0, 1, 1)));
  const float norm = hn::GetLane(hn::Sqrt(hn::Set(hn::Full128<float>(), std::max(first, second))));
  return std::max(norm * (1 / (OfWeights ? int8::kWeightNorm : int8::kTokenNorm)),
                  hn::ReduceMax(kFloats, largest) * (1 / int8::kLargest));
}

template <typename Byte>
HWY_INLINE void round_block(const float* numbers, float step, int32_t raise, Byte* to) {
  const hn::Rebind<Byte, Floats> narrow;
  const Vector inverse = splat(1 / std::max(step, FLT_MIN));
  HWY_UNROLL(8)
  for (int64_t at = 0; at < kBlock; at += kLanes) {
    const Integers whole = hn::Add(hn::NearestInt(hn::Mul(load(numbers + at), inverse)), hn::Set(kIntegers, raise));
    hn::StoreU(hn::DemoteTo(narrow, whole), narrow, to + at);
  }
}

void pack_column(const float* weights, int64_t depth, WeightBlock* blocks, int64_t column) {
  float step = 0;
  for_each_block(weights, depth, [&](int64_t /*block*/, const float* numbers) HWY_ATTR {
    if (!std::isnan(step)) step = std::max(least_step<true>(numbers), step);
  });
  for_each_block(weights, depth, [&](int64_t block, const float* numbers) HWY_ATTR {
    int8_t rounded[kBlock];
    round_block(numbers, step, 0, rounded);
    for (int64_t quad = 0; quad < kQuads; ++quad) std::memcpy(blocks[block].quads[quad][column], rounded + 4 * quad, 4);
  });
  reinterpret_cast<float*>(blocks + blocks_in(depth))[column] = step;
}

void set_starts(WeightBlock& block) {
  const Integers raises = hn::BitCast(kIntegers, hn::Set(kUnsignedBytes, kRaise));
  const auto store_negated = [](Integers sums, int32_t* to) HWY_ATTR {
    hn::StoreU(hn::BitCast(kIntegers, hn::Neg(hn::BitCast(kSums, sums))), kIntegers, to);
  };
  for (int64_t column = 0; column < kPanel; column += kWide) {
    Wide added{hn::Zero(kIntegers), hn::Zero(kIntegers)};
    for (const auto& quad : block.quads) add_quads(added, raises, load_wide(quad[column]));
    store_negated(added.first, block.starts + column);
    store_negated(added.second, block.starts + column + kLanes);
  }
}

int64_t panel_size(int64_t depth) { return blocks_in(depth) * int64_t{sizeof(WeightBlock) / sizeof(float)} + kPanel; }

void pack(Strided b, int64_t depth, int64_t columns, int64_t first, int64_t last, float* packed) {
  for (int64_t panel = first; panel < last; ++panel) {
    auto* const blocks = reinterpret_cast<WeightBlock*>(packed + panel * panel_size(depth));
    std::memset(blocks, 0, panel_size(depth) * sizeof(float));
    for (int64_t column = 0; column < std::min(kPanel, columns - panel * kPanel); ++column)
      pack_column(b.from(0, panel * kPanel + column).data, depth, blocks, column);
    for (int64_t block = 0; block < blocks_in(depth); ++block) set_starts(blocks[block]);
  }
}

void round_row(const float* row, int64_t depth, TokenBlock* blocks, int64_t place) {
  for_each_block(row, depth, [&](int64_t block, const float* numbers) HWY_ATTR {
    blocks[block].steps[place] = least_step<false>(numbers);
  });
  for_each_block(row, depth, [&](int64_t block, const float* numbers) HWY_ATTR {
    round_block(numbers, blocks[block].steps[place], kRaise, blocks[block].numbers[place]);
  });
}

HWY_INLINE Integers splat_quad(const uint8_t* from) {
  int32_t quad = 0;
  std::memcpy(&quad, from, sizeof quad);
  return hn::Set(kIntegers, quad);
}

HWY_INLINE void add_scaled(const Wide& sums, float step, const float* before, float* totals) {
  store(hn::MulAdd(hn::ConvertTo(kFloats, total_of(sums.first)), splat(step), load(before)), totals);
  store(hn::MulAdd(hn::ConvertTo(kFloats, total_of(sums.second)), splat(step), load(before + kLanes)), totals + kLanes);
}

/// totals = before + a block's products, both [kRows, kPanel]. A cell is a Wide of those, and stays in registers.
template <int64_t... Cell>
HWY_INLINE void add_block(std::integer_sequence<int64_t, Cell...> /*cells*/, const TokenBlock& tokens,
                          const WeightBlock& weights, const float* before, float* totals) {
  Wide sums[] = {load_wide(weights.starts + Cell % kWides * kWide)...};
  HWY_UNROLL(1)
  for (int64_t quad = 0; quad < kQuads; ++quad) {
    const Wide right[] = {load_wide(weights.quads[quad]), load_wide(weights.quads[quad][kPanel - kWide])};
    (add_quads(sums[Cell], splat_quad(tokens.numbers[Cell / kWides] + 4 * quad), right[Cell % kWides]), ...);
  }
  (add_scaled(sums[Cell], tokens.steps[Cell / kWides], before + Cell * kWide, totals + Cell * kWide), ...);
}

HWY_NOINLINE void multiply_panel(const TokenBlock* tokens, const WeightBlock* weights, int64_t blocks, float* totals) {
  HWY_ALIGN static constexpr float kZeros[kRows * kPanel] = {};
  for (int64_t block = 0; block < blocks; ++block) {
    add_block(std::make_integer_sequence<int64_t, kRows * kWides>(), tokens[block], weights[block],
              block == 0 ? kZeros : totals, totals);
  }
}

HWY_INLINE void write_panel(const float* totals, const float* steps, Strided start, Matrix c, int64_t rows,
                            int64_t columns) {
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t at = 0; at < columns; at += kLanes) {
      const Vector first = start.data == nullptr ? splat(0) : load(start.from(row).data + at, columns - at);
      store(hn::MulAdd(load(totals + row * kPanel + at), load(steps + at), first), c.from(row, at).data, columns - at);
    }
  }
}

void multiply(const Product& product) {
  const auto [a, packed, start, c, rows, columns, depth] = product;
  const int64_t blocks = blocks_in(depth);
  thread_local std::vector<TokenBlock> buffer;
  TokenBlock* const left = room_in(buffer, round_up(rows, kRows) / kRows * blocks);
  for (int64_t row = 0; row < rows; ++row) round_row(a.from(row).data, depth, left + row / kRows * blocks, row % kRows);
  HWY_ALIGN float totals[kRows * kPanel];
  for (int64_t first = 0; first < columns; first += kColumns) {
    for (int64_t row = 0; row < rows; row += kRows) {
      for (int64_t column = first; column < std::min(columns, first + kColumns); column += kPanel) {
        for (int64_t i = 0; i < kRows; ++i) hwy::Prefetch(c.data + (row + i) * c.stride + column);
        const auto* weights = reinterpret_cast<const WeightBlock*>(packed + column / kPanel * panel_size(depth));
        multiply_panel(left + row / kRows * blocks, weights, blocks, totals);
        const auto* steps = reinterpret_cast<const float*>(weights + blocks);
        if (HWY_LIKELY(row + kRows <= rows && column + kPanel <= columns)) {
          write_panel(totals, steps, start.from(row, column), c.from(row, column), kRows, kPanel);
        } else {
          write_panel(totals, steps, start.from(row, column), c.from(row, column), std::min(kRows, rows - row),
                      std::min(kPanel, columns - column));
        }
      }
    }
  }
}

}  // namespace

Multiplier int8_multiplier() { return {kRows, kPanel, /*slab_depth=*/INT32_MAX, panel_size, pack, multiply}; }

}  // namespace cognate::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cognate::kernels::cpu {

HWY_EXPORT(int8_multiplier);

Multiplier int8_multiplier() { return HWY_DYNAMIC_DISPATCH(int8_multiplier)(); }

}  // namespace cognate::kernels::cpu
#endif
