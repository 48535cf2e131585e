#pragma once

#include "kernels/losses/queue_loss.h"

namespace cognate::kernels {

/// Log-probabilities [rows], in fp32. Only the first two have gradients.
struct WordScores {
  at::Tensor target;
  at::Tensor mean;        // over all words, for label smoothing; zeros unless it was asked for
  at::Tensor best_other;  // of the words but the target
  at::Tensor log_sums;    // what a logit exceeds its log-probability by
};

/// The softmax of `states` [rows, width] times `weight` [vocabulary, width] transposed, plus `bias` [vocabulary] if it
/// is defined, at `targets` [rows] (int64). Both passes work in tiles, never on all logits. The products follow
/// autocast.
WordScores score_words(const at::Tensor& states, const at::Tensor& weight, const at::Tensor& bias,
                       const at::Tensor& targets, bool with_mean = false);

/// The cross-entropy of that softmax.
LossSum vocabulary_loss(const at::Tensor& states, const at::Tensor& weight, const at::Tensor& bias,
                        const at::Tensor& targets);

/// The same, from the full logits.
LossSum plain_vocabulary_loss(const at::Tensor& states, const at::Tensor& weight, const at::Tensor& bias,
                              const at::Tensor& targets);

}  // namespace cognate::kernels
