#include <ATen/ATen.h>

#include "tasks/mlm/masking.h"
#include "tasks/objective.h"

namespace cognate::tasks {
namespace {

/// Masked language modelling alone, on one variant of each example.
class Mlm final : public Task {
 public:
  Mlm(const ObjectiveOptions& options, models::Model& model, Pairs pairs)
      : encoder_(model.encoder()), pairs_(std::move(pairs)), masking_(model, options.mask_probability) {}

  data::Example prepare(const data::Record& record, const Random& random) const override {
    data::Example example = pairs_.prepare(record, random, /*views=*/1);
    masking_.mask(example, random.with("mask"));
    return example;
  }

  models::NamedTensors trained_parameters() const override {
    return masking_.with_parameters(encoder_.named_parameters());
  }
  Needs needs() const override { return masking_.with_needs({}); }

  void compute_gradients(Step& step) override {
    masking_.begin(step);
    const models::MicroBatches inputs = step.micro_batches(0);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const models::Sequences input = inputs[i];
      const at::Tensor loss = masking_.loss(step, input, encoder_.states(input).tokens, "accuracy");
      step.backward(loss, /*last=*/i + 1 == inputs.size());
    }
  }

  Scores evaluate(std::span<const data::Record> records, const distributed::Group& group, Memo& memo) const override {
    return pairs_.evaluate(records, group, memo);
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

std::unique_ptr<Task> make_mlm(const ObjectiveOptions& options, models::Model& model, const Pairs& pairs) {
  return std::make_unique<Mlm>(options, model, pairs);
}

}  // namespace cognate::tasks
