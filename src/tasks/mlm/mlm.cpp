#include <ATen/ATen.h>

#include "tasks/mlm/masking.h"
#include "tasks/pretrain/pairs.h"

namespace cognate::tasks {
namespace {

/// Masked language modelling alone, on one variant of each example.
class Mlm final : public Task {
 public:
  explicit Mlm(const TaskContext& context) : encoder_(context.model.encoder()), pairs_(context), masking_(context) {}

  data::Example prepare(const data::Record& record, const Random& random) const override {
    data::Example example = pairs_.prepare(record, random, /*views=*/1);
    masking_.mask(example, random.with("mask"));
    return example;
  }

  nn::NamedTensors trained_parameters() const override { return masking_.with_parameters(encoder_.named_parameters()); }
  MemoryNeeds memory_needs() const override { return masking_.with_memory_needs({}); }

  void compute_gradients(Step& step) override {
    masking_.begin(step);
    const nn::MicroBatches inputs = step.micro_batches(0);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const nn::Sequences input = inputs[i];
      const at::Tensor loss = masking_.loss(step, input, encoder_.states(input).tokens, "accuracy");
      step.backward(loss, /*last=*/i + 1 == inputs.size());
    }
  }

  Scores evaluate(std::span<const data::Record> records, const distributed::Group& group,
                  EvaluationCache& cache) const override {
    return pairs_.evaluate(records, group, cache);
  }

  std::vector<std::string> describe(const Tally& tally) const override {
    std::vector<std::string> lines = pairs_.describe(tally, /*views=*/1);
    lines.push_back(masking_.describe(tally));
    return lines;
  }

 private:
  const models::Encoder& encoder_;
  Pairs pairs_;
  Masking masking_;
};

}  // namespace

TaskSpec mlm_spec() {
  return {
      .name = "mlm",
      .stage = Stage::kPretraining,
      .help = "predicts masked tokens",
      .options = {MaskingOptions::declare},
      .takes_names_alike = true,
      .make = make_task<Mlm>,
  };
}

}  // namespace cognate::tasks
