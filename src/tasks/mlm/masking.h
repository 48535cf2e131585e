#pragma once

#include "models/heads/mlm_head.h"
#include "models/model.h"
#include "tasks/task.h"

namespace cognate::tasks {

/// Masked language modelling on each example's first view, for the objectives that have it.
class Masking {
 public:
  /// Adds its head to `model`, which must outlive it.
  Masking(models::Model& model, double probability);

  /// Picks each token that is not special with the probability. Of those, 80% become the mask and 10% a random piece.
  /// Thread-safe.
  void mask(data::Example& example, Random random) const;

  /// `others`, and then the head's.
  models::NamedTensors with_parameters(models::NamedTensors others) const;
  /// `others`, and its own on top.
  Needs with_needs(Needs others) const;
  std::string describe(const Tally& tally) const;

  /// Counts the picked tokens of all ranks. It comes before any work that can run out of memory.
  void begin(const Step& step);
  /// This micro-batch's term of the mean loss over those. It adds to the figure of the log called `accuracy`.
  at::Tensor loss(Step& step, const models::Sequences& input, const at::Tensor& states,
                  const std::string& accuracy) const;

 private:
  const tokenize::Tokenizer& tokenizer_;
  const models::Encoder& encoder_;
  models::MlmHead& head_;
  double probability_;
  // Of the step under way.
  at::Tensor count_;
  std::vector<const data::Example*> by_row_;
};

}  // namespace cognate::tasks
