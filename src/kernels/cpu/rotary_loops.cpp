#include "kernels/cpu/targets.h"

#define HWY_TARGET_INCLUDE "kernels/cpu/rotary_loops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cognate::kernels::cpu::HWY_NAMESPACE {

void rotate(const Turn& turn, Matrix x, Matrix out, int64_t begin, int64_t end) {
  const int64_t pairs = turn.pairs;
  const int64_t width = 2 * pairs * turn.heads;
  for (int64_t row = begin; row < end; ++row) {
    for_each_vector(pairs, [&](int64_t at, auto left) HWY_ATTR {
      const Vector cosine = load(turn.cosines + row * pairs + at, left);
      const Vector sine = hn::Mul(load(turn.sines + row * pairs + at, left), splat(turn.direction));
      for (int64_t column = at; column < width; column += 2 * pairs) {
        const Vector first = load(x.from(row, column).data, left);
        const Vector second = load(x.from(row, column + pairs).data, left);
        store(hn::NegMulAdd(second, sine, hn::Mul(first, cosine)), out.from(row, column).data, left);
        store(hn::MulAdd(first, sine, hn::Mul(second, cosine)), out.from(row, column + pairs).data, left);
      }
    });
  }
}

}  // namespace cognate::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cognate::kernels::cpu {

HWY_EXPORT(rotate);

void rotate(const Turn& turn, Matrix x, Matrix out, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(rotate)(turn, x, out, begin, end);
}

}  // namespace cognate::kernels::cpu
#endif
