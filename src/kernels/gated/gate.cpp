#include "kernels/gated/gate.h"

#include <algorithm>

#include "kernels/function.h"
#include "kernels/gated/rows.h"

namespace cognate::kernels {
namespace {

variable_list gates_and_values(const variable_list& parts) { return parts.size() == 1 ? parts[0].chunk(2, 1) : parts; }

cpu::Gate gate_of(const variable_list& parts, Gating gating) {
  const variable_list both = gates_and_values(parts);
  return {matrix_of(both[0]), matrix_of(both[1]), both[0].size(1), gating == Gating::kSilu};
}

/// It keeps only its inputs, and works the activation out again.
struct Gated : Function<Gated> {
  static at::Tensor forward(AutogradContext* context, at::TensorList parts, Gating gating) {
    const cpu::Gate input = gate_of(parts.vec(), gating);
    at::Tensor out = at::empty({parts[0].size(0), input.width}, at::kFloat);
    for_rows_of(out, [&](int64_t begin, int64_t end) { cpu::gate(input, matrix_of(out), begin, end); });
    context->save_for_backward(parts.vec());
    save_value(context, gating);
    return out;
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const variable_list parts = context->get_saved_variables();
    const cpu::Gate input = gate_of(parts, saved_value<Gating>(context));
    const at::Tensor grad = grads[0].contiguous();
    variable_list result;
    for (const at::Tensor& part : parts) result.push_back(at::empty(part.sizes(), at::kFloat));
    const variable_list both = gates_and_values(result);
    for_rows_of(grad, [&](int64_t begin, int64_t end) {
      cpu::gate_backward(input, matrix_of(grad), matrix_of(both[0]), matrix_of(both[1]), begin, end);
    });
    result.emplace_back();
    return result;
  }
};

}  // namespace

at::Tensor gate(const std::vector<at::Tensor>& parts, Gating gating) {
  if (std::ranges::all_of(parts, has_float_rows)) return Gated::apply(at::TensorList(parts), gating);
  const variable_list both = gates_and_values(parts);
  return (gating == Gating::kSilu ? at::silu(both[0]) : at::gelu(both[0])) * both[1];
}

}  // namespace cognate::kernels
