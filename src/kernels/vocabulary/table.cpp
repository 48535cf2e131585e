#include "kernels/vocabulary/table.h"

#include "kernels/function.h"

namespace cognate::kernels {
namespace {

struct LookUp : Function<LookUp> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& table, const at::Tensor& ids) {
    context->save_for_backward({table, ids});
    return table.index_select(0, ids);
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const variable_list saved = context->get_saved_variables();
    saved[0].grad().index_add_(0, saved[1], grads[0]);
    return variable_list(2);
  }
};

}  // namespace

at::Tensor gradient_in_place(const at::Tensor& table) {
  return is_large_table(table) && table.requires_grad() && table.is_leaf() ? table.grad() : at::Tensor();
}

at::Tensor look_up(const at::Tensor& table, const at::Tensor& ids) {
  return gradient_in_place(table).defined() ? LookUp::apply(table, ids) : at::embedding(table, ids);
}

}  // namespace cognate::kernels
