#include "kernels/losses/queue_loss.h"

#include <cmath>

#include "kernels/function.h"
#include "kernels/losses/tile.h"

namespace cognate::kernels {
namespace {

at::Tensor negative_logits(const at::Tensor& scaled_queries, const Keys& positives, const Keys& slots) {
  const at::Tensor hidden = slots.identities.eq(positives.identities.unsqueeze(1)).logical_or_(slots.identities.eq(0));
  return scaled_queries.mm(slots.vectors.t()).masked_fill_(hidden, -INFINITY);
}

/// One pass over the queue gives the loss and its gradient, by a softmax that is rescaled as its maximum rises.
struct QueueLoss : Function<QueueLoss> {
  static variable_list forward(AutogradContext* context, const at::Tensor& queries, const Keys& positives,
                               const Keys& queue, double temperature) {
    const at::Tensor scaled = queries / temperature;
    const at::Tensor positive = (scaled * positives.vectors).sum(1, /*keepdim=*/true);  // [queries, 1]
    at::Tensor best_negative = at::full_like(positive, -INFINITY);
    at::Tensor shift = positive;
    // Over the negatives: the sum of exp(logit - shift), and the sum of their vectors with those weights.
    const at::Tensor mass = at::zeros_like(positive);
    const at::Tensor weighted = at::zeros_like(queries);
    const int64_t tile = tile_elements(queries.is_cuda()) / std::clamp<int64_t>(queries.size(0), 32, 4096);
    for (int64_t first = 0; first < queue.vectors.size(0); first += tile) {
      const Keys slots{queue.vectors.slice(0, first, first + tile), queue.identities.slice(0, first, first + tile)};
      const at::Tensor logits = negative_logits(scaled, positives, slots);
      best_negative = at::maximum(best_negative, logits.amax(1, /*keepdim=*/true));
      const at::Tensor raised = at::maximum(shift, best_negative);
      const at::Tensor decay = (shift - raised).exp_();
      const at::Tensor weights = logits.sub_(raised).exp_();
      mass.mul_(decay).add_(weights.sum(1, /*keepdim=*/true));
      weighted.mul_(decay).addmm_(weights, slots.vectors);
      shift = raised;
    }
    const at::Tensor total = mass + (positive - shift).exp();
    context->save_for_backward({(weighted - mass * positives.vectors) / (total * temperature)});
    const at::Tensor correct = positive.gt(best_negative).sum();
    context->mark_non_differentiable({correct});
    return {(total.log() + (shift - positive)).sum(), correct};
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    return {context->get_saved_variables()[0] * grads[0], {}, {}, {}};
  }
};

}  // namespace

LossSum queue_loss(const at::Tensor& queries, const Keys& positives, const Keys& queue, double temperature) {
  const variable_list outputs = QueueLoss::apply(queries, positives, queue, temperature);
  return {outputs[0], outputs[1]};
}

LossSum plain_queue_loss(const at::Tensor& queries, const Keys& positives, const Keys& queue, double temperature) {
  const at::Tensor scaled = queries / temperature;
  const at::Tensor positive = (scaled * positives.vectors).sum(1, /*keepdim=*/true);
  const at::Tensor negatives = negative_logits(scaled, positives, queue);
  return {-at::cat({positive, negatives}, 1).log_softmax(1).select(1, 0).sum(), positive.gt(negatives).all(1).sum()};
}

}  // namespace cognate::kernels
