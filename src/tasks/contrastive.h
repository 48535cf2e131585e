#pragma once

#include "kernels/unit_rows.h"
#include "tasks/gradient_cache.h"
#include "tasks/objective.h"

namespace cognate::tasks {

/// What the objectives on pairs of equivalent programs share.
class Contrastive : public Task {
 public:
  data::Example prepare(const data::Record& record, const Random& random) const override {
    return pairs_.prepare(record, random);
  }
  Scores evaluate(std::span<const data::Record> records, const distributed::Group& group, Memo& memo) const override {
    return pairs_.evaluate(records, group, memo);
  }
  std::vector<std::string> describe(const Tally& tally) const override { return pairs_.describe(tally); }
  models::NamedTensors trained_parameters() const override { return encoder_.named_parameters(); }

 protected:
  Contrastive(const models::Model& model, Pairs pairs) : encoder_(model.encoder()), pairs_(std::move(pairs)) {}

  const models::Encoder& encoder() const { return encoder_; }
  int64_t width() const { return encoder_.output_width(encoder_.trained_output()); }

  static at::Tensor unit_projections(const models::Encoder& encoder, const models::Sequences& input) {
    return kernels::unit_rows(encoder.encode(input, encoder.trained_output()));
  }

 private:
  const models::Encoder& encoder_;
  Pairs pairs_;
};

}  // namespace cognate::tasks
