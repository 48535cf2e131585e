#include "kernels/gelu.h"

#include <ATen/Parallel.h>

#include "kernels/cpu/loops.h"
#include "kernels/function.h"

namespace cognate::kernels {
namespace {

at::Tensor gelu_into(const at::Tensor& x, at::Tensor out) {
  at::parallel_for(0, x.numel(), at::internal::GRAIN_SIZE, [&](int64_t begin, int64_t end) {
    cpu::gelu(x.const_data_ptr<float>() + begin, out.data_ptr<float>() + begin, end - begin);
  });
  return out;
}

struct Gelu : Function<Gelu> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x) {
    context->save_for_backward({x});
    return gelu_into(x, at::empty_like(x));
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const at::Tensor x = context->get_saved_variables()[0];
    const at::Tensor grad = grads[0].contiguous();
    const at::Tensor out = at::empty_like(x);
    at::parallel_for(0, x.numel(), at::internal::GRAIN_SIZE, [&](int64_t begin, int64_t end) {
      cpu::gelu_backward(grad.const_data_ptr<float>() + begin, x.const_data_ptr<float>() + begin,
                         out.data_ptr<float>() + begin, end - begin);
    });
    return {out};
  }
};

}  // namespace

at::Tensor gelu(const at::Tensor& x) {
  if (!x.is_cpu() || x.scalar_type() != at::kFloat || !x.is_contiguous()) return at::gelu(x);
  return x.requires_grad() ? Gelu::apply(x) : gelu_into(x, x);
}

}  // namespace cognate::kernels
