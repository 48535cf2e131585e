#pragma once

#include "tasks/mlm/mlm_head.h"
#include "tasks/spec.h"

namespace cognate::tasks {

// Of the picked tokens; the rest become a random piece.
constexpr double kMaskedShare = 0.8;
constexpr double kMaskedOrKeptShare = 0.9;

struct MaskingOptions {
  double mask_probability = 0.15;

  static void declare(TaskOptions& options, Section section);
};

/// Masked language modelling on each example's first view, for the objectives that have it.
class Masking {
 public:
  /// Adds its head to the model.
  explicit Masking(const TaskContext& context);

  /// Picks each token that is not special with the probability. Of those, 80% become the mask and 10% a random piece.
  /// Thread-safe.
  void mask(data::Example& example, Random random) const;

  /// `others`, and then the head's.
  nn::NamedTensors with_parameters(nn::NamedTensors others) const;
  /// `others`, and its own on top.
  MemoryNeeds with_memory_needs(MemoryNeeds others) const;
  std::string describe(const Tally& tally) const;

  /// Counts the picked tokens of all ranks. It comes before any work that can run out of memory.
  void begin(const Step& step) { count_ = step.count_all_labels(); }
  /// This micro-batch's term of the mean loss over those. It adds to the figure of the log called `accuracy`.
  at::Tensor loss(Step& step, const nn::Sequences& input, const at::Tensor& states, const std::string& accuracy) const;

 private:
  const tokenize::Tokenizer& tokenizer_;
  const models::Encoder& encoder_;
  MlmHead& head_;
  double probability_;
  at::Tensor count_;  // of the step under way
};

}  // namespace cognate::tasks
