#include "kernels/losses/vocabulary_loss.h"

#include <cmath>

#include "kernels/autocast.h"
#include "kernels/function.h"
#include "kernels/losses/tile.h"

namespace cognate::kernels {
namespace {

/// Some rows against some of the vocabulary.
struct LogitTile {
  std::array<int64_t, 2> row_range;
  std::array<int64_t, 2> word_range;

  at::Tensor rows(const at::Tensor& x) const { return x.slice(0, row_range[0], row_range[1]); }
  at::Tensor words(const at::Tensor& x) const { return x.slice(0, word_range[0], word_range[1]); }
};

/// Calls `work(tile, logits, is_target)`, with fp32 logits that it may overwrite.
template <typename Work>
void for_each_tile(const variable_list& inputs, const Work& work) {
  const auto& [states, weight, bias, targets] = std::tie(inputs[0], inputs[1], inputs[2], inputs[3]);
  const int64_t elements = tile_elements(states.is_cuda());
  const int64_t rows = std::clamp<int64_t>(states.size(0), 1, static_cast<int64_t>(std::sqrt(elements)));
  const int64_t words = elements / std::max<int64_t>(rows, 64);
  for (int64_t word = 0; word < weight.size(0); word += words) {
    const at::Tensor ids = at::arange(word, std::min(word + words, weight.size(0)), targets.options());
    for (int64_t row = 0; row < states.size(0); row += rows) {
      const LogitTile tile{{row, row + rows}, {word, word + words}};
      const at::Tensor logits = tile.rows(states).mm(tile.words(weight).t()).to(at::kFloat);
      if (bias.defined()) logits.add_(tile.words(bias));
      work(tile, logits, tile.rows(targets).unsqueeze(1).eq(ids));
    }
  }
}

struct VocabularyLoss : Function<VocabularyLoss> {
  static variable_list forward(AutogradContext* context, const at::Tensor& states, const at::Tensor& weight,
                               const std::optional<at::Tensor>& bias, const at::Tensor& targets) {
    variable_list saved{states, weight, bias.value_or(at::Tensor()), targets};
    // Of each row: its target's logit, and over the other words the largest logit and the sum of exp(logit - largest).
    const at::Tensor target = at::zeros({states.size(0)}, states.options().dtype(at::kFloat));
    const at::Tensor largest = at::full_like(target, std::numeric_limits<float>::lowest());
    const at::Tensor mass = at::zeros_like(target);
    for_each_tile(saved, [&](const LogitTile& tile, const at::Tensor& logits, const at::Tensor& is_target) {
      tile.rows(target).add_(at::where(is_target, logits, 0).sum(1));
      const at::Tensor raised = at::maximum(tile.rows(largest), logits.masked_fill_(is_target, -INFINITY).amax(1));
      tile.rows(mass).mul_((tile.rows(largest) - raised).exp_()).add_(logits.sub_(raised.unsqueeze(1)).exp_().sum(1));
      tile.rows(largest).copy_(raised);
    });
    saved.push_back(at::logaddexp(target, largest + mass.log()));
    context->save_for_backward(saved);
    save_value(context, Autocast::current(states.device()));
    const at::Tensor correct = target.gt(largest).sum();
    context->mark_non_differentiable({correct});
    return {(saved.back() - target).sum(), correct};
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const variable_list saved = context->get_saved_variables();
    const Autocast autocast(saved[0].device(), saved_value<at::ScalarType>(context));
    variable_list result(4);
    for (size_t i = 0; i < 3; ++i) {
      if (saved[i].defined()) result[i] = at::zeros_like(saved[i], at::kFloat);
    }
    for_each_tile(saved, [&](const LogitTile& tile, const at::Tensor& logits, const at::Tensor& is_target) {
      const at::Tensor errors = logits.sub_(tile.rows(saved[4]).unsqueeze(1)).exp_().add_(is_target, -1).mul_(grads[0]);
      tile.rows(result[0]).add_(errors.mm(tile.words(saved[1])));
      tile.words(result[1]).add_(errors.t().mm(tile.rows(saved[0])));
      if (result[2].defined()) tile.words(result[2]).add_(errors.sum(0));
    });
    return result;
  }
};

}  // namespace

LossSum vocabulary_loss(const at::Tensor& states, const at::Tensor& weight, const at::Tensor& bias,
                        const at::Tensor& targets) {
  const variable_list outputs =
      VocabularyLoss::apply(states, weight, bias.defined() ? std::optional(bias) : std::nullopt, targets);
  return {outputs[0], outputs[1]};
}

LossSum plain_vocabulary_loss(const at::Tensor& states, const at::Tensor& weight, const at::Tensor& bias,
                              const at::Tensor& targets) {
  const at::Tensor logits = at::linear(states, weight, bias).to(at::kFloat);
  return {at::cross_entropy_loss(logits, targets, {}, at::Reduction::Sum), logits.argmax(1).eq(targets).sum()};
}

}  // namespace cognate::kernels
