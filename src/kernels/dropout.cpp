#include "kernels/dropout.h"

#include <ATen/Parallel.h>

#include "base/random.h"
#include "kernels/cpu/loops.h"
#include "kernels/cuda/fused.h"
#include "kernels/function.h"

namespace cognate::kernels {
namespace {

constexpr int64_t kGrain = at::internal::GRAIN_SIZE;

/// `out` is fp32.
at::Tensor run(const at::Tensor& x, const at::Tensor& residual, at::Tensor out, const Dropout& noise, bool relu) {
  const at::Tensor input = x.to(at::kFloat).contiguous();
  const at::Tensor addend = residual.defined() ? residual.to(at::kFloat).contiguous() : residual;
  const Mask mask = noise.mask();
  at::parallel_for(0, x.size(0), kGrain / x.size(1) + 1, [&](int64_t begin, int64_t end) {
    cpu::dropout(input.const_data_ptr<float>(), addend.defined() ? addend.const_data_ptr<float>() : nullptr,
                 out.data_ptr<float>(), begin, end, x.size(1), mask, relu);
  });
  return out;
}

at::Tensor dense_like(const at::Tensor& x) { return at::empty(x.sizes(), at::kFloat); }

struct DropoutAdd : Function<DropoutAdd> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const std::optional<at::Tensor>& residual,
                            const Dropout& noise) {
    save_value(context, std::pair(noise, residual.has_value()));
    const at::Tensor out = run(x, residual.value_or(at::Tensor()), dense_like(x), noise, false);
    return out.to(at::result_type(x, residual.value_or(x)));
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const auto& [noise, added] = saved_value<std::pair<Dropout, bool>>(context);
    return {run(grads[0], {}, dense_like(grads[0]), noise, false), added ? grads[0] : at::Tensor(), {}};
  }
};

struct ReluDropout : Function<ReluDropout> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const Dropout& noise) {
    run(x, {}, x, noise, true);
    context->mark_dirty({x});
    context->save_for_backward({x});
    save_value(context, noise.mask().scale);
    return x;
  }

  /// The output is positive exactly where the gradient passes, so the mask is not needed.
  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const at::Tensor y = context->get_saved_variables()[0];
    const at::Tensor grad = grads[0].contiguous();
    const at::Tensor out = dense_like(y);
    const float scale = saved_value<float>(context);
    at::parallel_for(0, y.numel(), kGrain, [&](int64_t begin, int64_t end) {
      cpu::relu_backward(grad.const_data_ptr<float>() + begin, y.const_data_ptr<float>() + begin,
                         out.data_ptr<float>() + begin, end - begin, scale);
    });
    return {out, {}};
  }
};

at::Tensor hash(at::Tensor x) {
  const auto fold = [&](int bits) { return x.bitwise_xor(x.bitwise_right_shift(bits)); };
  x = x.bitwise_and(int64_t{UINT32_MAX});
  x = (fold(16) * int64_t{Mask::kFirstFactor}).bitwise_and(int64_t{UINT32_MAX});
  x = (fold(15) * int64_t{Mask::kSecondFactor}).bitwise_and(int64_t{UINT32_MAX});
  return fold(15);
}

uint32_t threshold_of(double rate) { return static_cast<uint32_t>(rate * 0x1p32); }

}  // namespace

Mask Dropout::mask() const {
  if (!active()) return {};
  return {reinterpret_cast<const uint32_t*>(row_keys.const_data_ptr<int32_t>()), site, threshold_of(rate),
          static_cast<float>(1 / (1 - rate))};
}

at::Tensor Dropout::factors(int64_t columns) const {
  const at::Tensor seeds = hash(row_keys.to(at::kLong) + int64_t{site * Mask::kStride});
  const at::Tensor draws = hash(seeds.unsqueeze(1) + at::arange(columns, seeds.options()) * int64_t{Mask::kStride});
  return draws.ge(int64_t{threshold_of(rate)}).to(at::kFloat) / (1 - rate);
}

void Dropout::seed_generator(at::Device device) const {
  at::Generator generator = at::globalContext().defaultGenerator(device);
  const std::scoped_lock lock(generator.mutex());
  generator.set_current_seed(Random(seed).with(site).next());
}

at::Tensor dropout(const at::Tensor& x, const Dropout& noise) {
  if (!noise.active()) return x;
  return x.is_cpu() ? DropoutAdd::apply(x, std::optional<at::Tensor>(), noise) : cuda::dropout(x, noise);
}

at::Tensor dropout_add(const at::Tensor& x, const at::Tensor& residual, const Dropout& noise) {
  const bool fused = noise.active() && x.is_cpu();
  return fused ? DropoutAdd::apply(x, std::optional(residual), noise) : dropout(x, noise) + residual;
}

at::Tensor relu_dropout(const at::Tensor& x, const Dropout& noise) {
  if (noise.active() && x.is_cuda()) return cuda::relu_dropout(x, noise);
  const bool fused = noise.active() && x.is_contiguous() && x.scalar_type() == at::kFloat;
  return fused ? ReluDropout::apply(x, noise) : dropout(x.relu_(), noise);
}

}  // namespace cognate::kernels
