#pragma once

#include <numeric>
#include "tasks/pretrain/pairs.h"

namespace cognate::tasks {

struct ContrastiveOptions {
  double temperature = 0.07;

  static void declare(TaskOptions& options, Section section) {
    section
        .add("temperature", &options.own.get<ContrastiveOptions>().temperature,
             "Divides the cosine similarities before the softmax.")
        .range(0)
        .above_least();
  }
};

/// What the objectives on pairs of equivalent programs share.
class Contrastive : public Task {
 public:
  data::Example prepare(const data::Record& record, const Random& random) const override {
    return pairs_.prepare(record, random);
  }
  Scores evaluate(std::span<const data::Record> records, const distributed::Group& group,
                  EvaluationCache& cache) const override {
    return pairs_.evaluate(records, group, cache);
  }
  std::vector<std::string> describe(const Tally& tally) const override { return pairs_.describe(tally); }
  nn::NamedTensors trained_parameters() const override { return encoder_.named_parameters(); }

  nn::NamedTensors host_state() const override { return mines() ? pairs_.neighbours()->state() : nn::NamedTensors(); }
  MemoryNeeds memory_needs() const override {
    MemoryNeeds needs = mines() ? pairs_.neighbours()->memory_needs() : MemoryNeeds();
    needs.parses_variants = pairs_.cuts_spans();
    return needs;
  }

  bool mines() const override { return pairs_.neighbours() != nullptr; }
  bool is_mining_due(const NextStep& next) const override { return pairs_.neighbours()->is_due(next); }
  void mine(const NextStep& next, const distributed::Group& group) override { pairs_.neighbours()->mine(next, group); }

 protected:
  explicit Contrastive(const TaskContext& context)
      : encoder_(context.model.encoder()),
        pairs_(context),
        nested_widths_(context.options.nested_widths(vector_width())) {}

  const models::Encoder& encoder() const { return encoder_; }
  int64_t vector_width() const { return encoder_.output_width(encoder_.trained_output()); }
  int64_t vector_bytes() const { return nn::kFloatBytes * vector_width(); }
  /// For Matryoshka training.
  const std::vector<int64_t>& nested_widths() const { return nested_widths_; }
  int64_t nested_bytes() const { return nn::kFloatBytes * std::reduce(nested_widths_.begin(), nested_widths_.end()); }

 private:
  const models::Encoder& encoder_;
  Pairs pairs_;
  std::vector<int64_t> nested_widths_;
};

}  // namespace cognate::tasks
