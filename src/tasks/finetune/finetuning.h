#pragma once

#include <numeric>
#include "tasks/spec.h"

namespace cognate::tasks {

/// For the tasks that compare vectors.
struct RankingOptions {
  double temperature = 0.05;

  static void declare(TaskOptions& options, Section section);
};

/// What the tasks with predictions share. Their heads come with the model, from its description.
class Finetuning : public Task {
 public:
  nn::NamedTensors trained_parameters() const override;
  Scores evaluate(std::span<const data::Record> records, const distributed::Group& group,
                  EvaluationCache& cache) const override;
  std::vector<std::string> describe(const Tally& tally) const override;

 protected:
  explicit Finetuning(const TaskContext& context);

  const TaskContext& context() const { return context_; }
  const models::Model& model() const { return context_.model; }
  const models::Encoder& encoder() const { return context_.model.encoder(); }

  /// The record's code or, as often as `task.augment` says, a variant of it.
  std::string maybe_augmented_code(const data::Record& record, const Random& random, Tally& tally) const;
  /// Adds `text` as the example's next view. `language` is that of its record, if it is code.
  void add_view(data::Example& example, std::string_view text, const Random& random,
                std::string_view language = {}) const;

  // For the tasks that compare vectors.
  int64_t vector_width() const { return encoder().output_width(encoder().trained_output()); }
  /// Of one view's vector under gradient caching, with its gradient, the copies that a loss makes of both, and its
  /// tags.
  int64_t cached_vector_bytes() const {
    constexpr int64_t kCopies = 7;
    const std::vector<double>& parts = context_.options.dimensions;
    return kCopies * nn::kFloatBytes * (vector_width() + std::llround(std::reduce(parts.begin(), parts.end()))) +
           kTagBytes;
  }

 private:
  TaskContext context_;
  const TaskSpec& spec_;
  augment::NamePool names_;
};

/// Of a row with several variants, the first becomes its code.
void keep_first_variant(data::Record& record);

}  // namespace cognate::tasks
