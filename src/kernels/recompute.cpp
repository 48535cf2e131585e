#include "kernels/recompute.h"

#include <torch/csrc/autograd/autograd.h>

#include "kernels/autocast.h"
#include "kernels/function.h"

namespace cognate::kernels {
namespace {

struct Replay {
  Block block;
  at::ScalarType precision;
  variable_list parameters;  // those that need gradients
};

/// The parameters are inputs, and their gradients leave through the outer graph. A nested `backward` would add to
/// them by itself, and so tell the gradient reducer too early that they are complete.
struct Recompute : Function<Recompute> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, at::TensorList /*parameters*/,
                            const Replay& replay) {
    context->save_for_backward({x});
    save_value(context, replay);
    return replay.block(x);
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const auto& replay = saved_value<Replay>(context);
    variable_list inputs{context->get_saved_variables()[0].detach().requires_grad_()};
    inputs.insert(inputs.end(), replay.parameters.begin(), replay.parameters.end());
    at::Tensor output;
    {
      const at::AutoGradMode with_gradients(true);
      const Autocast autocast(inputs[0].device(), replay.precision);
      output = replay.block(inputs[0]);
    }
    variable_list result = torch::autograd::grad({output}, inputs, grads);
    result.emplace_back();
    return result;
  }
};

}  // namespace

at::Tensor recompute(Block block, const at::Tensor& x, const std::vector<at::Tensor>& parameters) {
  if (!at::GradMode::is_enabled()) return block(x);
  Replay replay{std::move(block), Autocast::current(x.device()), parameters};
  std::erase_if(replay.parameters, [](const at::Tensor& parameter) { return !parameter.requires_grad(); });
  return Recompute::apply(x, at::TensorList(replay.parameters), replay);
}

}  // namespace cognate::kernels
