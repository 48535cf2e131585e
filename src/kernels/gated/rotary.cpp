#include "kernels/gated/rotary.h"

#include "kernels/autocast.h"
#include "kernels/device.h"
#include "kernels/function.h"
#include "kernels/gated/rows.h"

namespace cognate::kernels {
namespace {

at::Tensor turn(const at::Tensor& x, const Rotation& rotation, float direction) {
  const int64_t pairs = rotation.sines.size(1);
  at::Tensor out = at::empty(x.sizes(), x.options());
  if (has_float_rows(x)) {
    const cpu::Turn angles{rotation.cosines.const_data_ptr<float>(), rotation.sines.const_data_ptr<float>(),
                           x.size(1) / (2 * pairs), pairs, direction};
    for_rows_of(x, [&](int64_t begin, int64_t end) { cpu::rotate(angles, matrix_of(x), matrix_of(out), begin, end); });
    return out;
  }
  const Autocast as_given(x.device(), at::kFloat);
  const auto halves = [&](const at::Tensor& rows) { return rows.unflatten(1, {-1, 2, pairs}).unbind(2); };
  const variable_list from = halves(x);
  variable_list to = halves(out);
  const at::Tensor cosines = rotation.cosines.unsqueeze(1);
  const at::Tensor sines = rotation.sines.unsqueeze(1);
  at::addcmul_out(to[0], from[0] * cosines, from[1], sines, -direction);
  at::addcmul_out(to[1], from[1] * cosines, from[0], sines, direction);
  return out;
}

struct Rotate : Function<Rotate> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const Rotation& rotation) {
    save_value(context, rotation);
    return turn(x.detach(), rotation, 1);
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    return {turn(grads[0], saved_value<Rotation>(context), -1), {}};
  }
};

}  // namespace

/// In the order of operations of transformers, whose rounding shows at late positions.
at::Tensor rotary_rates(int64_t head_width, double theta) {
  return at::pow(theta, at::arange(0, head_width, 2, at::kFloat) / head_width).reciprocal();
}

Rotation::Rotation(const at::Tensor& positions, int64_t head_width, double theta) {
  const at::Tensor angles = positions.unsqueeze(1) * upload(rotary_rates(head_width, theta), positions.device());
  cosines = angles.cos();
  sines = angles.sin();
}

at::Tensor rotate(const at::Tensor& x, const Rotation& rotation) {
  TORCH_CHECK(x.size(0) == rotation.sines.size(0) && x.size(1) % (2 * rotation.sines.size(1)) == 0,
              "rotate: ", x.sizes(), " does not fit the angles");
  return Rotate::apply(x, rotation);
}

}  // namespace cognate::kernels
