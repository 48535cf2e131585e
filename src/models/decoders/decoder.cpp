#include "models/decoders/decoder.h"

#include <ATen/ATen.h>

#include <cmath>

#include "kernels/autocast.h"
#include "kernels/device.h"
#include "kernels/matmul.h"
#include "losses/cross_entropy.h"

namespace cognate::models {

std::unique_ptr<Decoder> make_transformer_decoder(const Encoder& encoder, const DecoderOptions& options);
std::unique_ptr<Decoder> make_lstm_decoder(const Encoder& encoder, const DecoderOptions& options);

std::unique_ptr<Decoder> make_decoder(const Encoder& encoder, const DecoderOptions& options) {
  return (options.kind == "lstm" ? make_lstm_decoder : make_transformer_decoder)(encoder, options);
}

std::vector<int64_t> even_offsets(int64_t count, int64_t step) {
  std::vector<int64_t> offsets(count + 1);
  for (int64_t i = 0; i <= count; ++i) offsets[i] = i * step;
  return offsets;
}

void DecoderCache::keep(const std::vector<int64_t>& sources, const at::Tensor& rows) {
  for (at::Tensor& tensor : by_row) tensor = tensor.index_select(0, rows);
  if (sources.size() + 1 == offsets.size()) return;
  std::vector<int64_t> tokens;
  std::vector<int64_t> kept{0};
  for (const int64_t source : sources) {
    for (int64_t token = offsets[source]; token < offsets[source + 1]; ++token) tokens.push_back(token);
    kept.push_back(std::ssize(tokens));
  }
  offsets = std::move(kept);
  const at::Tensor index = kernels::upload(at::tensor(tokens), rows.device());
  for (at::Tensor& tensor : by_token) tensor = tensor.index_select(0, index);
}

at::Tensor Decoder::embed(const at::Tensor& ids, const at::Tensor& signal) const {
  return signal.add(at::embedding(encoder_.embedding(), ids), std::sqrt(width()));
}

at::Tensor Decoder::states(const at::Tensor& memory, const nn::Sequences& source, const nn::Sequences& target) const {
  kernels::Dropout dropout = target.dropout;
  dropout.rate = encoder_.options().dropout;
  const at::Tensor signal = nn::sinusoids(std::ranges::max(target.lengths()), width(), target.compute.device);
  at::Tensor x = kernels::dropout(embed(target.ids, signal.index_select(0, target.positions)), dropout.at(0));
  const kernels::Autocast autocast(target.compute.device, target.compute.precision);
  return run(std::move(x), start(memory, source), {target.offsets, source.offsets, *options_.heads}, dropout.at(1))
      .to(at::kFloat);
}

losses::Value Decoder::loss(const at::Tensor& states, const at::Tensor& next, const nn::Compute& compute) const {
  const kernels::Autocast autocast(compute.device, compute.precision);
  return losses::CrossEntropy()({states, next}, {encoder_.embedding()});
}

DecoderCache Decoder::start(const at::Tensor& memory, const nn::Sequences& source) const {
  DecoderCache cache{.offsets = source.offsets, .by_token = {}, .by_row = {}};
  read_source(memory, cache);
  return cache;
}

at::Tensor Decoder::step(DecoderCache& cache, const at::Tensor& ids) const {
  const int64_t sources = std::ssize(cache.offsets) - 1;
  const at::Tensor x = embed(ids, nn::sinusoids(cache.position + 1, width(), ids.device())[cache.position]);
  const at::Tensor states =
      advance(x, cache, {even_offsets(sources, ids.size(0) / sources), cache.offsets, *options_.heads});
  ++cache.position;
  const at::Tensor& embedding = encoder_.embedding();
  return kernels::linear(states, embedding, at::zeros({embedding.size(0)}, states.options())).log_softmax(1);
}

}  // namespace cognate::models
