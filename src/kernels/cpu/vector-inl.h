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

/// For each lane from `column` on, the mask's scale if it is kept, else 0.
HWY_INLINE Vector keep_factors(const Mask& mask, uint32_t row_seed, int64_t column) {
  if (mask.threshold == 0) return splat(1);
  const hn::RebindToUnsigned<Floats> words;
  auto x = hn::Add(hn::Set(words, row_seed + static_cast<uint32_t>(column) * Mask::kStride),
                   hn::Mul(hn::Iota(words, 0), hn::Set(words, Mask::kStride)));
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<16>(x)), hn::Set(words, Mask::kFirstFactor));
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<15>(x)), hn::Set(words, Mask::kSecondFactor));
  x = hn::Xor(x, hn::ShiftRight<15>(x));
  return hn::IfThenZeroElse(hn::RebindMask(kFloats, hn::Lt(x, hn::Set(words, mask.threshold))), splat(mask.scale));
}

}  // namespace cognate::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
