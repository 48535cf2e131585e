#include "models/decoders/stacked_decoder.h"

#include <ATen/ATen.h>

#include "kernels/decoding/steady_linear.h"
#include "kernels/matmul.h"

namespace cognate::models {
namespace {

/// The parts [first, end) of an attention's query, key and value, as one layer.
nn::Linear projection_of(const nn::SelfAttention& attention, int64_t first, int64_t end) {
  const std::vector<nn::Linear>& all = attention.projections;
  if (all.size() == 1) {
    const auto part = [&](const at::Tensor& x) {
      return x.slice(0, first * attention.width(), end * attention.width());
    };
    return {part(all[0].weight), part(all[0].bias)};
  }
  if (end - first == 1) return all[first];
  nn::Tensors weights;
  nn::Tensors biases;
  for (int64_t i = first; i < end; ++i) {
    weights.push_back(all[i].weight);
    biases.push_back(all[i].bias);
  }
  return {at::cat(weights), at::cat(biases)};
}

at::Tensor attend_to_source(const at::Tensor& queries, const at::Tensor& keys_and_values,
                            const kernels::AttentionLayout& layout, const kernels::Dropout& dropout) {
  const std::vector<at::Tensor> read = keys_and_values.chunk(2, 1);
  return kernels::attention(queries, read[0], read[1], layout, dropout);
}

/// A layer during a search.
class SteppingLayer {
 public:
  explicit SteppingLayer(const DecoderLayer& layer)
      : layer_(layer),
        own_(steady(projection_of(layer.own, 0, 3))),
        own_output_(steady(layer.own.output)),
        query_(steady(projection_of(layer.source, 0, 1))),
        source_output_(steady(layer.source.output)),
        expand_(steady(layer.feed_forward.expand)),
        contract_(steady(layer.feed_forward.contract)) {}

  at::Tensor advance(at::Tensor x, const at::Tensor& read, const kernels::AttentionLayout& layout) {
    x = layer_.norms[0](own_output_(past_.attend(own_(x), layout.heads)), x, {}).fp32;
    x = layer_.norms[1](source_output_(attend_to_source(query_(x), read, layout, {})), x, {}).fp32;
    return layer_.norms[2](contract_(layer_.feed_forward.activation(expand_(x))), x, {}).fp32;
  }

  void keep(const kernels::Parents& parents) { past_.keep(parents); }

 private:
  static kernels::SteadyLinear steady(const nn::Linear& linear) { return {linear.weight, linear.bias}; }

  const DecoderLayer& layer_;
  kernels::SteadyLinear own_, own_output_, query_, source_output_, expand_, contract_;
  kernels::PastTokens past_;
};

class StackStepper final : public Stepper {
 public:
  StackStepper(const StackedDecoder& decoder, const std::vector<DecoderLayer>& layers)
      : decoder_(decoder), layers_(layers.begin(), layers.end()) {}

  at::Tensor advance(at::Tensor x, const nn::Tensors& read, const kernels::AttentionLayout& layout) override {
    for (size_t i = 0; i < layers_.size(); ++i) x = layers_[i].advance(x, read[i], layout);
    return decoder_.finish(x);
  }

  void keep(const kernels::Parents& parents) override {
    for (SteppingLayer& layer : layers_) layer.keep(parents);
  }

 private:
  const StackedDecoder& decoder_;
  std::vector<SteppingLayer> layers_;
};

}  // namespace

DecoderLayer DecoderLayer::add_to(nn::Module& module, const std::string& name, int64_t width,
                                  const DecoderOptions& options) {
  const auto norm = [&](const char* part) { return nn::LayerNorm::add_to(module, name + part, width); };
  return {
      .own = nn::SelfAttention::add_to(module, name + "self_attn", width, *options.heads),
      .source = nn::SelfAttention::add_to(module, name + "multihead_attn", width, *options.heads),
      .feed_forward = {.expand = nn::Linear::add_to(module, name + "linear1", width, *options.feed_forward),
                       .contract = nn::Linear::add_to(module, name + "linear2", *options.feed_forward, width),
                       .inner_dropout = true},
      .norms = {norm("norm1"), norm("norm2"), norm("norm3")},
  };
}

nn::Tensors StackedDecoder::read_source(const Source& source) const {
  const at::Tensor states = memory(source);
  nn::Tensors read;
  for (const DecoderLayer& layer : layers_) read.push_back(projection_of(layer.source, 1, 3)(states));
  return read;
}

std::unique_ptr<Stepper> StackedDecoder::stepper(const Source& /*source*/) const {
  return std::make_unique<StackStepper>(*this, layers_);
}

at::Tensor StackedDecoder::run(at::Tensor x, const Source& source, const kernels::AttentionLayout& layout,
                               const kernels::Dropout& dropout) const {
  const nn::Tensors read = read_source(source);
  const kernels::AttentionLayout own{layout.query_offsets, layout.query_offsets, layout.heads, /*causal=*/true};
  for (size_t i = 0; i < layers_.size(); ++i) {
    const DecoderLayer& layer = layers_[i];
    const kernels::Dropout noise = dropout.at(i);
    const nn::Tensors parts = layer.own.project(x);
    const at::Tensor mixed = kernels::attention(parts[0], parts[1], parts[2], own, noise.at(0));
    x = layer.norms[0](layer.own.output(mixed), x, noise.at(1)).fp32;
    const at::Tensor found = attend_to_source(projection_of(layer.source, 0, 1)(x), read[i], layout, noise.at(2));
    x = layer.norms[1](layer.source.output(found), x, noise.at(3)).fp32;
    x = layer.norms[2](layer.feed_forward(x, noise.at(4)), x, noise.at(5)).fp32;
  }
  return finish(x);
}

Decoder::Bytes StackedDecoder::bytes_per_token() const {
  const int64_t layers = std::ssize(layers_);
  const int64_t vector = nn::kFloatBytes * width();
  const int64_t inner = nn::kFloatBytes * *options().feed_forward;
  const int64_t inner_kept = layers_.front().feed_forward.activation.is_relu() ? inner : 2 * inner;
  // In vectors for each token. A layer keeps a source token's key and value.
  constexpr Bytes kKeptByLayer{.source = 2, .target = 12};
  constexpr Bytes kScratch{.source = 7, .target = 6};
  const Bytes kept{layers * kKeptByLayer.source * vector, layers * (kKeptByLayer.target * vector + inner_kept)};
  const Bytes scratch{kScratch.source * vector, kScratch.target * vector + 2 * inner};
  return {kept.source + scratch.source, kept.target + scratch.target};
}

}  // namespace cognate::models
