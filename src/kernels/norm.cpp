#include "kernels/norm.h"

#include "kernels/cpu/loops.h"
#include "kernels/cuda/fused.h"
#include "kernels/function.h"
#include "kernels/tasks.h"

namespace cognate::kernels {
namespace {

/// Each run of this many rows has its own sums, so that the parameters' gradients do not depend on the threads.
constexpr int64_t kNormRows = 64;

template <typename Work>
void for_each_run(int64_t rows, const Work& work) {
  for_each_task((rows + kNormRows - 1) / kNormRows,
                [&](int64_t run) { work(run, run * kNormRows, std::min(rows, (run + 1) * kNormRows)); });
}

/// Gives the gradients of the weight and the bias, [2, width].
at::Tensor norm_backward(const cpu::Norm& norm, const at::Tensor& grad, const at::Tensor& grad_x,
                         const at::Tensor& grad_residual) {
  const at::Tensor parts = at::zeros({grad.size(0) / kNormRows + 1, 2, norm.width}, at::kFloat);
  for_each_run(grad.size(0), [&](int64_t run, int64_t begin, int64_t end) {
    cpu::add_norm_backward(norm, grad.const_data_ptr<float>(), grad_x.data_ptr<float>(),
                           grad_residual.data_ptr<float>(), parts.data_ptr<float>() + run * 2 * norm.width, begin, end);
  });
  return parts.sum(0);
}

struct Normalize : Function<Normalize> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const at::Tensor& weight, bool centres,
                            double eps, bool trains) {
    at::Tensor out = at::empty_like(x);
    const at::Tensor normal = trains ? at::empty_like(x) : out;
    const at::Tensor factors = at::empty({x.size(0)}, at::kFloat);
    const cpu::Norm norm{x.size(1),
                         Dropout().mask(),
                         weight.const_data_ptr<float>(),
                         normal.data_ptr<float>(),
                         factors.data_ptr<float>(),
                         centres};
    for_each_run(x.size(0), [&](int64_t /*run*/, int64_t begin, int64_t end) {
      cpu::add_norm(norm, x.const_data_ptr<float>(), nullptr, nullptr, static_cast<float>(eps), out.data_ptr<float>(),
                    begin, end);
    });
    context->save_for_backward({weight, normal, factors});
    save_value(context, centres);
    return out;
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor grad = grads[0].contiguous();
    const at::Tensor grad_x = at::empty_like(grad);
    const cpu::Norm norm{grad.size(1),
                         Dropout().mask(),
                         saved[0].const_data_ptr<float>(),
                         saved[1].data_ptr<float>(),
                         saved[2].data_ptr<float>(),
                         saved_value<bool>(context)};
    return {grad_x, norm_backward(norm, grad, grad_x, grad_x)[0], {}, {}, {}};
  }
};

struct AddNorm : Function<AddNorm> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const at::Tensor& residual,
                            const at::Tensor& weight, const at::Tensor& bias, const Dropout& noise, double eps,
                            bool trains) {
    at::Tensor out = at::empty_like(x);
    const at::Tensor normal = trains ? at::empty_like(x) : out;
    const at::Tensor factors = at::empty({x.size(0)}, at::kFloat);
    const cpu::Norm norm{x.size(1), noise.mask(), weight.const_data_ptr<float>(), normal.data_ptr<float>(),
                         factors.data_ptr<float>()};
    for_each_run(x.size(0), [&](int64_t /*run*/, int64_t begin, int64_t end) {
      cpu::add_norm(norm, x.const_data_ptr<float>(), residual.const_data_ptr<float>(), bias.const_data_ptr<float>(),
                    static_cast<float>(eps), out.data_ptr<float>(), begin, end);
    });
    context->save_for_backward({weight, normal, factors});
    save_value(context, noise);
    return out;
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const variable_list saved = context->get_saved_variables();
    const auto& noise = saved_value<Dropout>(context);
    const at::Tensor grad = grads[0].contiguous();
    const at::Tensor grad_residual = at::empty_like(grad);
    const at::Tensor grad_x = noise.active() ? at::empty_like(grad) : grad_residual;
    const cpu::Norm norm{grad.size(1), noise.mask(), saved[0].const_data_ptr<float>(), saved[1].data_ptr<float>(),
                         saved[2].data_ptr<float>()};
    const at::Tensor sums = norm_backward(norm, grad, grad_x, grad_residual);
    return {grad_x, grad_residual, sums[0], sums[1], {}, {}, {}};
  }
};

}  // namespace

at::Tensor normalize(const at::Tensor& x, const at::Tensor& weight, bool centres, double eps) {
  TORCH_CHECK(x.dim() == 2 && weight.numel() == x.size(1), "norm: ", x.sizes(), " and ", weight.sizes(), " do not fit");
  const at::Tensor wide = x.to(at::kFloat);
  if (x.is_cpu()) return Normalize::apply(wide.contiguous(), weight, centres, eps, at::GradMode::is_enabled());
  return centres ? at::layer_norm(wide, weight.sizes(), weight, {}, eps)
                 : at::rms_norm(wide, weight.sizes(), weight, eps);
}

Hidden dropout_add_norm(const at::Tensor& x, const at::Tensor& residual, const Dropout& noise, const at::Tensor& weight,
                        const at::Tensor& bias, double eps) {
  TORCH_CHECK(x.sizes() == residual.sizes() && weight.numel() == x.size(1) && bias.numel() == x.size(1),
              "norm: ", x.sizes(), ", ", residual.sizes(), " and ", weight.sizes(), " do not fit");
  if (x.is_cuda()) return cuda::dropout_add_norm(x, residual, noise, weight, bias, eps);
  if (x.scalar_type() == at::kFloat && residual.scalar_type() == at::kFloat) {
    return Hidden(AddNorm::apply(x.contiguous(), residual.contiguous(), weight.contiguous(), bias.contiguous(), noise,
                                 eps, at::GradMode::is_enabled()));
  }
  return Hidden(at::layer_norm(dropout_add(x, residual, noise), weight.sizes(), weight, bias, eps));
}

}  // namespace cognate::kernels
