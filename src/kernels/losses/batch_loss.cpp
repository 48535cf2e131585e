#include "kernels/losses/batch_loss.h"

#include <cmath>

#include "kernels/function.h"
#include "kernels/losses/tile.h"

namespace cognate::kernels {
namespace {

/// The gradient comes from the same pass over the tiles as the loss.
struct BatchLoss : Function<BatchLoss> {
  static variable_list forward(AutogradContext* context, const at::Tensor& vectors, const at::Tensor& identities,
                               double temperature) {
    const int64_t count = vectors.size(1);
    const int64_t tile = std::max<int64_t>(1, tile_elements(vectors.is_cuda()) / count);
    const at::Tensor gradient = at::zeros_like(vectors);
    const at::Tensor sum = at::zeros({}, vectors.options().dtype(at::kDouble));
    const at::Tensor correct = at::zeros({}, identities.options());
    for (const int64_t view : {0, 1}) {
      const at::Tensor others = vectors[1 - view];
      for (int64_t first = 0; first < count; first += tile) {
        const auto rows = [&](const at::Tensor& x) { return x.slice(0, first, first + tile); };
        const at::Tensor scaled = rows(vectors[view]) / temperature;
        const at::Tensor logits = scaled.mm(others.t());  // [rows, examples]
        const at::Tensor positive = logits.diagonal(first).clone();
        logits.masked_fill_(rows(identities).unsqueeze(1).eq(identities), -INFINITY);
        const at::Tensor best_negative = logits.amax(1);
        const at::Tensor shift = at::maximum(positive, best_negative);
        const at::Tensor weights = logits.sub_(shift.unsqueeze(1)).exp_();
        const at::Tensor mass = weights.sum(1);  // of the negatives
        const at::Tensor total = mass + (positive - shift).exp();
        weights.diagonal(first).copy_(-mass);
        weights.div_(total.unsqueeze(1));
        rows(gradient[view]).addmm_(weights, others, 1, 1 / temperature);
        gradient[1 - view].addmm_(weights.t(), scaled);
        sum.add_((total.log() + (shift - positive)).sum());
        correct.add_(positive.gt(best_negative).sum());
      }
    }
    context->save_for_backward({gradient});
    context->mark_non_differentiable({correct});
    return {sum.to(at::kFloat), correct};
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    return {context->get_saved_variables()[0] * grads[0], {}, {}};
  }
};

}  // namespace

LossSum batch_loss(const at::Tensor& vectors, const at::Tensor& identities, double temperature) {
  const variable_list outputs = BatchLoss::apply(vectors, identities, temperature);
  return {outputs[0], outputs[1]};
}

LossSum plain_batch_loss(const at::Tensor& vectors, const at::Tensor& identities, double temperature) {
  const at::Tensor logits = vectors[0].mm(vectors[1].t()) / temperature;
  const at::Tensor positive = logits.diagonal().repeat({2}).unsqueeze(1);
  const at::Tensor hidden = logits.masked_fill(identities.unsqueeze(1).eq(identities), -INFINITY);
  const at::Tensor negatives = at::cat({hidden, hidden.t()});
  return {-at::cat({positive, negatives}, 1).log_softmax(1).select(1, 0).sum(), positive.gt(negatives).all(1).sum()};
}

}  // namespace cognate::kernels
