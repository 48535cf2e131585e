#include "tasks/mlm/masking.h"

#include <ATen/ATen.h>

#include <cmath>

#include "base/error.h"
#include "kernels/device.h"

namespace cognate::tasks {

Masking::Masking(models::Model& model, double probability)
    : tokenizer_(model.description().tokenizer),
      encoder_(model.encoder()),
      head_(model.add(models::MlmHead::kName, std::make_unique<models::MlmHead>(encoder_))),
      probability_(probability) {
  if (tokenizer_.roles().mask >= 0) return;
  throw InputError(
      "the tokenizer has no <mask> or [MASK] piece, which this objective needs; use another tokenizer, or "
      "objective.kind moco");
}

void Masking::mask(data::Example& example, Random random) const {
  data::Tokens& ids = example.views.front();
  for (size_t place = 0; place < ids.size(); ++place) {
    if (tokenizer_.is_special(ids[place]) || !random.chance(probability_)) continue;
    example.targets.push_back({static_cast<int32_t>(place), ids[place]});
    const double draw = random.uniform();
    if (draw < 0.8) ids[place] = tokenizer_.roles().mask;
    if (draw < 0.9) continue;
    do {
      ids[place] = static_cast<int32_t>(random.below(tokenizer_.vocab_size()));
    } while (tokenizer_.is_special(ids[place]));
  }
  example.tally["maskable"] = std::ssize(ids);
  example.tally["masked"] = std::ssize(example.targets);
}

models::NamedTensors Masking::with_parameters(models::NamedTensors others) const {
  for (const auto& [name, tensor] : head_.named_parameters()) {
    others.push_back({fmt::format("{}.{}", models::MlmHead::kName, name), tensor});
  }
  return others;
}

Needs Masking::with_needs(Needs others) const {
  const int64_t state = 4 * encoder_.output_width("mean");
  const int64_t width = 4 * encoder_.options().width;
  // The states and their gradient; for a picked token, its state and what the head keeps, with a gradient.
  others.per_token += 2 * state + std::llround(probability_ * static_cast<double>(2 * state + 5 * width + 32));
  // The output's gradient of the embedding waits for the input's.
  others.per_pass += static_cast<int64_t>(encoder_.embedding().nbytes());
  return others;
}

std::string Masking::describe(const Tally& tally) const {
  return fmt::format("{} of {} tokens were picked for prediction", count_of(tally, "masked"),
                     count_of(tally, "maskable"));
}

void Masking::begin(const Step& step) {
  const data::Batch& batch = step.batch();
  by_row_.assign(batch.size, nullptr);
  int64_t own = 0;
  for (size_t i = 0; i < batch.examples.size(); ++i) {
    by_row_[batch.rows[i]] = &batch.examples[i];
    own += std::ssize(batch.examples[i].targets);
  }
  count_ = step.count_all(own);
}

at::Tensor Masking::loss(Step& step, const models::Sequences& input, const at::Tensor& states,
                         const std::string& accuracy) const {
  std::vector<int64_t> places;
  std::vector<int64_t> ids;
  for (size_t i = 0; i < input.host_rows.size(); ++i) {
    for (const auto& [place, id] : by_row_[input.host_rows[i]]->targets) {
      places.push_back(input.offsets[i] + place);
      ids.push_back(id);
    }
  }
  const auto upload = [&](const std::vector<int64_t>& numbers) {
    return kernels::upload(at::tensor(numbers), input.compute.device);
  };
  const auto [sum, correct] = head_.loss(states.index_select(0, upload(places)), upload(ids), input.compute);
  step.add(accuracy, correct.to(at::kDouble) / count_);
  return sum / count_;
}

}  // namespace cognate::tasks
