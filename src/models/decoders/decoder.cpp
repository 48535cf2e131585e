#include "models/decoders/decoder.h"

#include <ATen/ATen.h>

#include <cmath>

#include "kernels/autocast.h"
#include "kernels/device.h"
#include "kernels/vocabulary/table.h"

namespace cognate::models {

using MakeDecoder = std::unique_ptr<Decoder>(const Encoder&, const DecoderOptions&, std::vector<std::string>);
MakeDecoder make_transformer_decoder, make_lstm_decoder, make_codexglue_decoder, make_xlm_decoder,
    make_contracode_lstm_decoder;

std::unique_ptr<Decoder> make_decoder(const Encoder& encoder, const DecoderOptions& options,
                                      std::vector<std::string> languages) {
  const std::map<std::string_view, MakeDecoder*> kinds{{"transformer", make_transformer_decoder},
                                                       {"lstm", make_lstm_decoder},
                                                       {"codexglue", make_codexglue_decoder},
                                                       {"xlm", make_xlm_decoder},
                                                       {"contracode_lstm", make_contracode_lstm_decoder}};
  return kinds.at(options.kind)(encoder, options, std::move(languages));
}

std::vector<int64_t> owners_of(const std::vector<int64_t>& offsets) {
  std::vector<int64_t> owners;
  for (size_t i = 1; i < offsets.size(); ++i) owners.resize(offsets[i], static_cast<int64_t>(i) - 1);
  return owners;
}

OutputLayer OutputLayer::rows(const at::Tensor& ids) const {
  return {table.index_select(0, ids), bias.defined() ? bias.index_select(0, ids) : bias};
}

void Decoder::add_language_table(const std::string& name, double deviation) {
  if (languages_.size() > 1)
    language_table_ = add_parameter(name, {std::ssize(languages_), width()}, nn::Init::normal(deviation));
}

at::Tensor Decoder::with_language(const at::Tensor& x, const TargetTokens& tokens) const {
  if (!language_table_.defined()) return x;
  return x + (tokens.languages.defined() ? at::embedding(language_table_, tokens.languages) : language_table_[0]);
}

at::Tensor Decoder::embed(const TargetTokens& tokens) const {
  const at::Tensor signal = nn::sinusoids(tokens.longest, width(), tokens.ids.device());
  const at::Tensor words = kernels::look_up(encoder_.embedding(), tokens.ids);
  return with_language(signal.index_select(0, tokens.positions).add(words, std::sqrt(width())), tokens);
}

at::Tensor Decoder::positions_of(const nn::Sequences& target) const {
  if (unplaced_id() < 0) return target.positions;
  std::vector<int32_t> positions;
  for (size_t i = 1; i < target.offsets.size(); ++i) {
    int32_t next = 0;
    for (int64_t token = target.offsets[i - 1]; token < target.offsets[i]; ++token)
      positions.push_back(target.host_ids[token] == unplaced_id() ? -1 : next++);
  }
  return kernels::upload(at::tensor(positions), target.compute.device);
}

at::Tensor Decoder::states(const Source& source, const nn::Sequences& target, const at::Tensor& added) const {
  kernels::Dropout dropout = target.dropout;
  dropout.rate = encoder_.options().dropout;
  at::Tensor x = embed({target.ids, positions_of(target), target.languages, std::ranges::max(target.lengths())});
  x = kernels::dropout(added.defined() ? x + added : x, dropout.at(0));
  const kernels::Autocast autocast(target.compute.device, target.compute.precision);
  return run(std::move(x), source, {target.offsets, source.input.offsets, *options_.heads}, dropout.at(1))
      .to(at::kFloat);
}

}  // namespace cognate::models
