#include "tasks/mlm/masking.h"

#include <ATen/ATen.h>

#include <cmath>

#include "base/error.h"
#include "kernels/device.h"

namespace cognate::tasks {

void MaskingOptions::declare(TaskOptions& options, Section section) {
  section
      .add("mask_probability", &options.own.get<MaskingOptions>().mask_probability, "The share of tokens to predict.")
      .range(0, 1)
      .above_least();
}

Masking::Masking(const TaskContext& context)
    : tokenizer_(context.model.description().tokenizer),
      encoder_(context.model.encoder()),
      head_(context.model.add<MlmHead>(encoder_)),
      probability_(context.options.own.get<MaskingOptions>().mask_probability) {
  if (tokenizer_.roles().mask >= 0) return;
  throw InputError(
      "the tokenizer has no <mask> or [MASK] piece, which this objective needs; use another tokenizer, or "
      "objective.kind moco");
}

void Masking::mask(data::Example& example, Random random) const {
  data::Tokens& ids = example.views.front();
  const int32_t language = data::language_of(ids);
  data::set_language(ids, 0);
  for (size_t place = 0; place < ids.size(); ++place) {
    if (tokenizer_.is_special(ids[place]) || !random.chance(probability_)) continue;
    example.labels.push_back({static_cast<int32_t>(place), static_cast<int32_t>(place + 1), ids[place]});
    const double draw = random.uniform();
    if (draw < kMaskedShare) ids[place] = tokenizer_.roles().mask;
    if (draw < kMaskedOrKeptShare) continue;
    do {
      ids[place] = static_cast<int32_t>(random.below(tokenizer_.vocab_size()));
    } while (tokenizer_.is_special(ids[place]));
  }
  data::set_language(ids, language);
  example.tally["maskable"] = std::ssize(ids);
  example.tally["masked"] = std::ssize(example.labels);
}

nn::NamedTensors Masking::with_parameters(nn::NamedTensors others) const {
  for (const auto& [name, tensor] : head_.named_parameters()) {
    others.push_back({fmt::format("{}.{}", MlmHead::kName, name), tensor});
  }
  return others;
}

MemoryNeeds Masking::with_memory_needs(MemoryNeeds others) const {
  const int64_t state = nn::kFloatBytes * encoder_.state_width();
  const int64_t width = nn::kFloatBytes * encoder_.options().width;
  constexpr int64_t kVectorsKeptByHead = 5;
  constexpr int64_t kIndexBytes = 32;
  const int64_t state_and_gradient = 2 * state;
  const int64_t per_picked_token = state_and_gradient + kVectorsKeptByHead * width + kIndexBytes;
  others.per_token += state_and_gradient + std::llround(probability_ * static_cast<double>(per_picked_token));
  // The output's gradient of the embedding waits for the input's.
  others.per_pass += static_cast<int64_t>(encoder_.embedding().nbytes());
  return others;
}

std::string Masking::describe(const Tally& tally) const {
  return fmt::format("{} of {} tokens were picked for prediction", count_of(tally, "masked"),
                     count_of(tally, "maskable"));
}

at::Tensor Masking::loss(Step& step, const nn::Sequences& input, const at::Tensor& states,
                         const std::string& accuracy) const {
  std::vector<int64_t> places;
  std::vector<int64_t> ids;
  for (const data::Label& label : step.labels_in(input)) {
    places.push_back(label.first);
    ids.push_back(label.id);
  }
  const auto upload = [&](const std::vector<int64_t>& numbers) {
    return kernels::upload(at::tensor(numbers), input.compute.device);
  };
  const auto [sum, correct] = head_.loss(states.index_select(0, upload(places)), upload(ids), input.compute);
  step.add_metric(accuracy, correct.to(at::kDouble) / count_);
  return sum / count_;
}

}  // namespace cognate::tasks
