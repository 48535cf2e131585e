#include "kernels/losses/distillation_loss.h"

#include <torch/csrc/autograd/autograd.h>
#include "kernels/function.h"
#include "kernels/losses/tile.h"

namespace cognate::kernels {
namespace {

/// Of the queries from `first` on, from both sides' logits.
at::Tensor sum_of_distances(const at::Tensor& student, const at::Tensor& teacher, int64_t first, Distance distance) {
  const at::Tensor unscored = teacher.eq(-INFINITY);
  if (distance == Distance::kKl) {
    const at::Tensor target = teacher.log_softmax(1);
    const at::Tensor gaps = target - student.masked_fill(unscored, -INFINITY).log_softmax(1);
    return (target.exp() * gaps.masked_fill(unscored, 0)).sum();
  }
  const at::Tensor errors = student - teacher.masked_fill(unscored, 0);
  const at::Tensor margins = (errors.diagonal(first).unsqueeze(1) - errors).masked_fill(unscored, 0);
  return (margins.square().sum(1) / (unscored.logical_not().sum(1) - 1).clamp_min(1)).sum();
}

/// The gradients come from the same pass over the tiles as the loss.
struct DistillationLoss : Function<DistillationLoss> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& queries, const at::Tensor& candidates,
                            const TeacherLogits* teacher, Distance distance, double temperature) {
    constexpr int64_t kShareOfTile = 4;  // autograd keeps several copies of the logits
    const int64_t tile = std::max<int64_t>(1, tile_elements(queries.is_cuda()) / kShareOfTile / candidates.size(0));
    const variable_list gradients{at::zeros_like(queries), at::zeros_like(candidates)};
    const at::Tensor sum = at::zeros({}, queries.options().dtype(at::kDouble));
    for (int64_t first = 0; first < queries.size(0); first += tile) {
      const int64_t end = std::min(first + tile, queries.size(0));
      const at::Tensor scaled = queries.slice(0, first, end) / temperature;
      const at::Tensor logits = scaled.mm(candidates.t()).requires_grad_();
      const at::Tensor target = (*teacher)(first, end);
      at::Tensor part;
      {
        const at::AutoGradMode with_graph(true);
        part = sum_of_distances(logits, target, first, distance);
      }
      const at::Tensor weights = torch::autograd::grad({part}, {logits})[0];
      sum.add_(part);
      gradients[0].slice(0, first, end).addmm_(weights, candidates, 1, 1 / temperature);
      gradients[1].addmm_(weights.t(), scaled);
    }
    context->save_for_backward(gradients);
    return sum.to(at::kFloat);
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const variable_list saved = context->get_saved_variables();
    return {saved[0] * grads[0], saved[1] * grads[0], {}, {}, {}};
  }
};

}  // namespace

at::Tensor distillation_loss(const at::Tensor& queries, const at::Tensor& candidates, const TeacherLogits& teacher,
                             Distance distance, double temperature) {
  return DistillationLoss::apply(queries, candidates, &teacher, distance, temperature);
}

at::Tensor plain_distillation_loss(const at::Tensor& queries, const at::Tensor& candidates,
                                   const TeacherLogits& teacher, Distance distance, double temperature) {
  return sum_of_distances(queries.mm(candidates.t()) / temperature, teacher(0, queries.size(0)), 0, distance);
}

}  // namespace cognate::kernels
