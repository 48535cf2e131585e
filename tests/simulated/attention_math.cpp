#include "simulated/attention_math.h"

#include <cmath>

#include "kernels/dropout.h"
#include "kernels/matmul.h"

namespace cognate::simulated {
namespace {

/// A product for each head. LibTorch's own is slow on AMD's processors.
at::Tensor times(const at::Tensor& a, const at::Tensor& b) {
  at::Tensor products = at::zeros({a.size(0), a.size(1), b.size(2)});
  // As on a card, a sum whose terms are all zero is exactly that.
  for (int64_t head = 0; head < a.size(0); ++head)
    kernels::tiled_product(kernels::cpu::plain_multiplier(), a[head], b[head], products[head]);
  return products;
}

/// One sequence of a problem, as [heads, rows, width].
class Sequence {
 public:
  Sequence(const AttentionProblem& problem, size_t index) : problem_(problem), index_(index) {}

  at::Tensor queries_of(const at::Tensor& x) const { return part(x, problem_.query_starts); }
  at::Tensor keys_of(const at::Tensor& x) const { return part(x, problem_.key_starts); }
  at::Tensor q() const { return queries_of(problem_.q).to(at::kFloat); }
  at::Tensor k() const { return for_each_head(problem_.k); }
  at::Tensor v() const { return for_each_head(problem_.v); }

  /// [heads, queries, keys]. A query that sees no key has zeros.
  at::Tensor weights() const {
    const at::Tensor scores = times(q() * problem_.scale, k().mT());
    if (problem_.bias.defined()) scores.add_(problem_.bias[static_cast<int64_t>(index_)]);
    if (problem_.left || problem_.right) {
      const at::Tensor own = at::arange(scores.size(1)) + (problem_.from_end ? scores.size(2) - scores.size(1) : 0);
      const at::Tensor ahead = at::arange(scores.size(2)) - own.unsqueeze(1);
      if (problem_.left) scores.masked_fill_(ahead.lt(-*problem_.left), -INFINITY);
      if (problem_.right) scores.masked_fill_(ahead.gt(*problem_.right), -INFINITY);
    }
    const at::Tensor weights = scores.softmax(2);
    const at::Tensor is_blind = scores.amax(2, /*keepdim=*/true).eq(-INFINITY);
    return is_blind.any().item<bool>() ? weights.masked_fill_(is_blind, 0) : weights;
  }

  /// With the same mask at every call.
  at::Tensor dropped(const at::Tensor& x) const {
    const kernels::Dropout noise{at::arange(x.size(0) * x.size(1), at::kInt), problem_.dropout,
                                 static_cast<uint32_t>(problem_.seed)};
    return kernels::dropout(x.flatten(0, 1), noise.at(index_)).view(x.sizes());
  }

  /// Sums over the heads that share a key.
  at::Tensor by_key_head(const at::Tensor& x) const { return x.unflatten(0, {problem_.k.size(1), -1}).sum(1); }

 private:
  at::Tensor part(const at::Tensor& x, const std::vector<int64_t>& starts) const {
    return x.slice(0, starts[index_], starts[index_ + 1]).transpose(0, 1);
  }
  at::Tensor for_each_head(const at::Tensor& x) const {
    const at::Tensor own = keys_of(x).to(at::kFloat);
    return x.size(1) == problem_.q.size(1) ? own : own.repeat_interleave(problem_.q.size(1) / x.size(1), 0);
  }

  const AttentionProblem& problem_;
  size_t index_;
};

template <typename Work>
void for_each_sequence(const AttentionProblem& problem, const Work& work) {
  for (size_t i = 0; i + 1 < problem.query_starts.size(); ++i) work(Sequence(problem, i));
}

}  // namespace

at::Tensor attend(const AttentionProblem& problem) {
  at::Tensor out = at::zeros({problem.q.size(0), problem.q.size(1), problem.v.size(2)}, problem.q.options());
  for_each_sequence(
      problem, [&](const Sequence& one) { one.queries_of(out).copy_(times(one.dropped(one.weights()), one.v())); });
  return out;
}

std::array<at::Tensor, 3> attend_backward(const AttentionProblem& problem, const at::Tensor& grad_out) {
  const auto zeros_for = [](const at::Tensor& x) { return at::zeros(x.sizes(), x.options()); };
  std::array grads{zeros_for(problem.q), zeros_for(problem.k), zeros_for(problem.v)};
  for_each_sequence(problem, [&](const Sequence& one) {
    const at::Tensor weights = one.weights();
    const at::Tensor upstream = one.queries_of(grad_out).to(at::kFloat);
    const at::Tensor grad_weights = one.dropped(times(upstream, one.v().mT()));
    const at::Tensor grad_scores = at::_softmax_backward_data(grad_weights, weights, 2, at::kFloat);
    one.queries_of(grads[0]).copy_(times(grad_scores, one.k()) * problem.scale);
    one.keys_of(grads[1]).copy_(one.by_key_head(times(grad_scores.mT(), one.q()) * problem.scale));
    one.keys_of(grads[2]).copy_(one.by_key_head(times(one.dropped(weights).mT(), upstream)));
  });
  return grads;
}

}  // namespace cognate::simulated
