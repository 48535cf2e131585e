// Vector helpers. Highway includes this once for each instruction set, hence the toggling guard.
#if defined(COGNATE_KERNELS_CPU_VECTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef COGNATE_KERNELS_CPU_VECTOR_INL_H
#undef COGNATE_KERNELS_CPU_VECTOR_INL_H
#else
#define COGNATE_KERNELS_CPU_VECTOR_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "kernels/cpu/loops.h"
#include "kernels/cpu/room.h"

HWY_BEFORE_NAMESPACE();
namespace cognate::kernels::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
constexpr Floats kFloats;
constexpr int64_t kLanes = hn::MaxLanes(kFloats);

HWY_INLINE Vector splat(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Vector load(const float* from) { return hn::LoadU(kFloats, from); }
HWY_INLINE void store(Vector vector, float* to) { hn::StoreU(vector, kFloats, to); }

/// These touch no more than `left` elements.
HWY_INLINE Vector load(const float* from, int64_t left) {
  return left >= kLanes ? load(from) : hn::LoadN(kFloats, from, left);
}
HWY_INLINE void store(Vector vector, float* to, int64_t left) {
  left >= kLanes ? store(vector, to) : hn::StoreN(vector, kFloats, to, left);
}

/// Calls `work(at, left)` for each vector of `size` elements; `left` is a constant for all but the last.
template <typename Work>
HWY_INLINE void for_each_vector(int64_t size, const Work& work) {
  int64_t at = 0;
  HWY_UNROLL(4)
  for (; at + kLanes <= size; at += kLanes) work(at, std::integral_constant<int64_t, kLanes>());
  if (at < size) work(at, size - at);
}

using Words = hn::RebindToUnsigned<Floats>;
constexpr Words kWords;

/// For each lane, the mask's scale if the element is kept, else 0. `x` is its row's seed + its column * kStride.
HWY_INLINE Vector keep_factors(const Mask& mask, hn::Vec<Words> x) {
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<16>(x)), hn::Set(kWords, Mask::kFirstFactor));
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<15>(x)), hn::Set(kWords, Mask::kSecondFactor));
  x = hn::Xor(x, hn::ShiftRight<15>(x));
  return hn::IfThenZeroElse(hn::RebindMask(kFloats, hn::Lt(x, hn::Set(kWords, mask.threshold))), splat(mask.scale));
}

/// The same for one row, from `column` on.
HWY_INLINE Vector keep_factors(const Mask& mask, uint32_t row_seed, int64_t column) {
  if (mask.threshold == 0) return splat(1);
  return keep_factors(mask, hn::Add(hn::Set(kWords, row_seed + static_cast<uint32_t>(column) * Mask::kStride),
                                    hn::Mul(hn::Iota(kWords, 0), hn::Set(kWords, Mask::kStride))));
}

/// From the highest power down.
template <typename... Rest>
HWY_INLINE Vector polynomial(Vector x, float first, Rest... rest) {
  Vector sum = splat(first);
  ((sum = hn::MulAdd(sum, x, splat(rest))), ...);
  return sum;
}

/// 2^x within 2e-7 of it, for x below 127. Tiny results become 0: as denormal numbers they would slow the products that
/// follow many times over.
HWY_INLINE Vector power_of_two(Vector x) {
  // Adding this leaves the nearest whole number, with the exponent's bias, in the low bits.
  const Vector shifter = splat(0x1.8p23F + 127);
  const Vector shifted = hn::Add(x, shifter);
  const Vector rest = polynomial(hn::Sub(x, hn::Sub(shifted, shifter)), 0.00132647423F, 0.00967151798F, 0.0555073376F,
                                 0.24022242F, 0.693146978F, 1.0F);
  const Vector whole = hn::BitCast(kFloats, hn::ShiftLeft<23>(hn::BitCast(kWords, shifted)));
  return hn::IfThenZeroElse(hn::Lt(x, splat(-72)), hn::Mul(rest, whole));
}

constexpr int64_t round_up(int64_t size, int64_t unit) { return (size + unit - 1) / unit * unit; }

}  // namespace cognate::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
