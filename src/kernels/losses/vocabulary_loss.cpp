#include "kernels/losses/vocabulary_loss.h"

#include <cmath>

#include "kernels/autocast.h"
#include "kernels/function.h"
#include "kernels/losses/tile.h"
#include "kernels/matmul.h"
#include "kernels/vocabulary/table.h"

namespace cognate::kernels {
namespace {

/// Some rows against some of the vocabulary.
struct LogitTile {
  std::array<int64_t, 2> row_range;
  std::array<int64_t, 2> word_range;
  at::Tensor target_columns{};  // [rows, 1]; some column if the target is in another tile
  at::Tensor has_target{};      // [rows, 1]

  at::Tensor rows(const at::Tensor& x) const { return x.slice(0, row_range[0], row_range[1]); }
  at::Tensor words(const at::Tensor& x) const { return x.slice(0, word_range[0], word_range[1]); }
};

bool multiplies_in_fp32_on_cpu(const at::Tensor& a, const at::Tensor& b) {
  return a.is_cpu() && a.scalar_type() == at::kFloat && b.scalar_type() == at::kFloat &&
         Autocast::current(a.device()) == at::kFloat;
}

void add_product(const at::Tensor& sum, const at::Tensor& a, const at::Tensor& b) {
  if (multiplies_in_fp32_on_cpu(a, b)) {
    kernels::matmul(a, b, sum);
  } else {
    sum.add_(a.mm(b));
  }
}

/// Calls `work(tile, logits)`, with fp32 logits that it may overwrite.
template <typename Work>
void for_each_tile(const variable_list& inputs, const Work& work) {
  const auto& [states, weight, bias, targets] = std::tie(inputs[0], inputs[1], inputs[2], inputs[3]);
  const int64_t elements = tile_elements(states.is_cuda());
  const int64_t rows = std::clamp<int64_t>(states.size(0), 1, static_cast<int64_t>(std::sqrt(elements)));
  const int64_t words = elements / std::max<int64_t>(rows, 64);
  const bool own = multiplies_in_fp32_on_cpu(states, weight);
  for (int64_t word = 0; word < weight.size(0); word += words) {
    const at::Tensor places = targets.unsqueeze(1) - word;
    const at::Tensor columns = places.clamp(0, std::min(words, weight.size(0) - word) - 1);
    const at::Tensor inside = columns.eq(places);
    for (int64_t row = 0; row < states.size(0); row += rows) {
      LogitTile tile{{row, row + rows}, {word, word + words}};
      tile.target_columns = tile.rows(columns);
      tile.has_target = tile.rows(inside);
      const at::Tensor right = tile.words(weight).t();
      const at::Tensor logits =
          own ? kernels::matmul(tile.rows(states), right) : tile.rows(states).mm(right).to(at::kFloat);
      if (bias.defined()) logits.add_(tile.words(bias));
      work(tile, logits);
    }
  }
}

struct ScoreWords : Function<ScoreWords> {
  struct Form {
    at::ScalarType precision;
    bool with_mean;
  };

  static variable_list forward(AutogradContext* context, const at::Tensor& states, const at::Tensor& weight,
                               const std::optional<at::Tensor>& bias, const at::Tensor& targets, bool with_mean) {
    variable_list saved{states, weight, bias.value_or(at::Tensor()), targets};
    // Of each row: its target's logit, and over the other words the largest logit and the sum of exp(logit - largest).
    const at::Tensor target = at::zeros({states.size(0)}, states.options().dtype(at::kFloat));
    const at::Tensor largest = at::full_like(target, std::numeric_limits<float>::lowest());
    const at::Tensor mass = at::zeros_like(target);
    const at::Tensor mean = at::zeros_like(target);
    for_each_tile(saved, [&](const LogitTile& tile, const at::Tensor& logits) {
      if (with_mean) tile.rows(mean).add_(logits.sum(1));
      const at::Tensor picked = logits.gather(1, tile.target_columns);
      tile.rows(target).add_(at::where(tile.has_target, picked, 0).squeeze(1));
      logits.scatter_(1, tile.target_columns, picked.masked_fill_(tile.has_target, -INFINITY));
      const at::Tensor raised = at::maximum(tile.rows(largest), logits.amax(1));
      tile.rows(mass).mul_((tile.rows(largest) - raised).exp_()).add_(logits.sub_(raised.unsqueeze(1)).exp_().sum(1));
      tile.rows(largest).copy_(raised);
    });
    const at::Tensor log_sums = at::logaddexp(target, largest + mass.log());
    if (with_mean) mean.div_(weight.size(0)).sub_(log_sums);
    saved.push_back(log_sums.clone());
    context->save_for_backward(saved);
    save_value(context, Form{Autocast::current(states.device()), with_mean});
    context->mark_non_differentiable({largest.sub_(log_sums), log_sums});
    return {target - log_sums, mean, largest, log_sums};
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const variable_list saved = context->get_saved_variables();
    const Form form = saved_value<Form>(context);
    const Autocast autocast(saved[0].device(), form.precision);
    variable_list result(5);
    variable_list sums(3);
    sums[1] = gradient_in_place(saved[1]);
    for (size_t i = 0; i < sums.size(); ++i) {
      if (sums[i].defined() || !saved[i].defined() || !saved[i].requires_grad()) continue;
      sums[i] = result[i] = at::zeros(saved[i].sizes(), saved[i].options().dtype(at::kFloat));
    }
    const at::Tensor of_target = grads[0].unsqueeze(1);
    const at::Tensor of_each = grads[1].unsqueeze(1) / saved[1].size(0);
    const at::Tensor of_softmax = -(form.with_mean ? grads[0] + grads[1] : grads[0]).unsqueeze(1);
    for_each_tile(saved, [&](const LogitTile& tile, const at::Tensor& logits) {
      const at::Tensor errors = logits.sub_(tile.rows(saved[4]).unsqueeze(1)).exp_().mul_(tile.rows(of_softmax));
      errors.scatter_add_(1, tile.target_columns, tile.rows(of_target) * tile.has_target);
      if (form.with_mean) errors.add_(tile.rows(of_each));
      if (sums[0].defined()) add_product(tile.rows(sums[0]), errors, tile.words(saved[1]));
      if (sums[1].defined()) add_product(tile.words(sums[1]), errors.t(), tile.rows(saved[0]));
      if (sums[2].defined()) tile.words(sums[2]).add_(errors.sum(0));
    });
    return result;
  }
};

}  // namespace

WordScores score_words(const at::Tensor& states, const at::Tensor& weight, const at::Tensor& bias,
                       const at::Tensor& targets, bool with_mean) {
  const variable_list outputs =
      ScoreWords::apply(states, weight, bias.defined() ? std::optional(bias) : std::nullopt, targets, with_mean);
  return {outputs[0], outputs[1], outputs[2], outputs[3]};
}

LossSum vocabulary_loss(const at::Tensor& states, const at::Tensor& weight, const at::Tensor& bias,
                        const at::Tensor& targets) {
  const WordScores scores = score_words(states, weight, bias, targets);
  return {-scores.target.sum(), scores.target.gt(scores.best_other).sum()};
}

LossSum plain_vocabulary_loss(const at::Tensor& states, const at::Tensor& weight, const at::Tensor& bias,
                              const at::Tensor& targets) {
  const at::Tensor logits = at::linear(states, weight, bias).to(at::kFloat);
  return {at::cross_entropy_loss(logits, targets, {}, at::Reduction::Sum), logits.argmax(1).eq(targets).sum()};
}

}  // namespace cognate::kernels
