#include "kernels/losses/group_loss.h"

#include "kernels/function.h"
#include "kernels/losses/tile.h"

namespace cognate::kernels {
namespace {

constexpr float kNever = -1e30F;  // finite, so that a query with no negative has a loss of 0

struct Relations {
  /// The first query is the candidate `own`, unless that is negative.
  Relations(const at::Tensor& queries, const at::Tensor& candidates, int64_t own) {
    const auto equal = [&](int64_t tag) { return queries.select(1, tag).unsqueeze(1).eq(candidates.select(1, tag)); };
    positive = equal(0);
    no_negative = positive.logical_or(equal(1));
    if (own >= 0) positive.diagonal(own).fill_(false);
  }

  at::Tensor positive;  // [queries, candidates]
  at::Tensor no_negative;
};

/// The gradients come from the same pass over the tiles as the loss.
struct GroupLoss : Function<GroupLoss> {
  static variable_list forward(AutogradContext* context, const at::Tensor& queries, const at::Tensor& candidates,
                               const at::Tensor& query_tags, const at::Tensor& candidate_tags, bool same,
                               double temperature) {
    const int64_t tile = std::max<int64_t>(1, tile_elements(queries.is_cuda()) / 2 / candidates.size(0));
    const variable_list gradients{at::zeros_like(queries), at::zeros_like(candidates)};
    const at::Tensor sum = at::zeros({}, queries.options().dtype(at::kDouble));
    const at::Tensor correct = at::zeros({}, query_tags.options());
    for (int64_t first = 0; first < queries.size(0); first += tile) {
      const auto rows = [&](const at::Tensor& x) { return x.slice(0, first, first + tile); };
      const Relations are(rows(query_tags), candidate_tags, same ? first : -1);
      const at::Tensor scaled = rows(queries) / temperature;
      const at::Tensor logits = scaled.mm(candidates.t());
      const at::Tensor negatives = logits.masked_fill(are.no_negative, kNever);
      correct.add_(at::where(are.positive, logits, kNever).amax(1).gt(negatives.amax(1)).sum());
      const at::Tensor mass = negatives.logsumexp(1, /*keepdim=*/true);
      const at::Tensor shares = are.positive / are.positive.sum(1, /*keepdim=*/true).clamp_min(1);
      const at::Tensor margins = logits.neg_().add_(mass);
      sum.add_(at::softplus(margins).mul_(shares).sum());
      const at::Tensor pulls = margins.sigmoid_().mul_(shares);
      const at::Tensor weights = negatives.sub_(mass).exp_().mul_(pulls.sum(1, /*keepdim=*/true)).sub_(pulls);
      rows(gradients[0]).addmm_(weights, candidates, 1, 1 / temperature);
      gradients[1].addmm_(weights.t(), scaled);
    }
    context->save_for_backward(gradients);
    context->mark_non_differentiable({correct});
    return {sum.to(at::kFloat), correct};
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const variable_list saved = context->get_saved_variables();
    return {saved[0] * grads[0], saved[1] * grads[0], {}, {}, {}, {}};
  }
};

}  // namespace

LossSum group_loss(const Tagged& queries, const Tagged& candidates, bool same, double temperature) {
  const variable_list outputs =
      GroupLoss::apply(queries.vectors, candidates.vectors, queries.tags, candidates.tags, same, temperature);
  return {outputs[0], outputs[1]};
}

LossSum plain_group_loss(const Tagged& queries, const Tagged& candidates, bool same, double temperature) {
  const Relations are(queries.tags, candidates.tags, same ? 0 : -1);
  const at::Tensor logits = queries.vectors.mm(candidates.vectors.t()) / temperature;
  const at::Tensor negatives = logits.masked_fill(are.no_negative, kNever);
  const at::Tensor each = at::logaddexp(logits, negatives.logsumexp(1, /*keepdim=*/true)) - logits;
  return {((each * are.positive).sum(1) / are.positive.sum(1).clamp_min(1)).sum(),
          logits.masked_fill(~are.positive, kNever).amax(1).gt(negatives.amax(1)).sum()};
}

}  // namespace cognate::kernels
