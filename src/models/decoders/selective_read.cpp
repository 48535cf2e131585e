#include "models/decoders/selective_read.h"

#include <ATen/ATen.h>

#include "kernels/device.h"

namespace cognate::models {

SelectiveRead::SelectiveRead(const Encoder& encoder, const Decoder& decoder)
    : projection_(nn::Linear::add_to(*this, "projection", encoder.state_width(), decoder.width(), nn::Init::constant(0),
                                     /*has_bias=*/false)) {}

SelectiveRead::Words SelectiveRead::read(const Source& source) {
  const nn::Sequences& input = source.input;
  Words words;
  std::vector<int64_t> places;
  std::vector<float> counts{1};
  for (size_t i = 1; i < input.offsets.size(); ++i) {
    auto& rows = words.rows.emplace_back();
    for (int64_t token = input.offsets[i - 1]; token < input.offsets[i]; ++token) {
      const auto [entry, is_new] = rows.try_emplace(input.host_ids[token], std::ssize(counts));
      if (is_new) counts.push_back(0);
      ++counts[places.emplace_back(entry->second)];
    }
  }
  const at::Tensor& states = source.states.tokens;
  const at::Tensor sums = at::zeros({std::ssize(counts), states.size(1)}, states.options())
                              .index_add(0, kernels::upload(at::tensor(places), states.device()), states);
  words.states = sums / kernels::upload(at::tensor(counts), states.device()).unsqueeze(1);
  return words;
}

at::Tensor SelectiveRead::operator()(const Words& words, std::span<const int32_t> ids,
                                     std::span<const int64_t> sources) const {
  std::vector<int64_t> rows;
  for (size_t i = 0; i < ids.size(); ++i) {
    const auto found = words.rows[sources[i]].find(ids[i]);
    rows.push_back(found == words.rows[sources[i]].end() ? 0 : found->second);
  }
  // Adam moves a weight by about its rate, and states are much smaller than a scaled embedding.
  constexpr double kGain = 4;
  return projection_(words.states.index_select(0, kernels::upload(at::tensor(rows), words.states.device()))) * kGain;
}

Decoder::Bytes SelectiveRead::bytes_per_token() const {
  constexpr int64_t kStates = 3;  // a sum, a mean and a gradient
  const int64_t bytes = kStates * nn::kFloatBytes * projection_.inputs();
  return {bytes, bytes};
}

}  // namespace cognate::models
