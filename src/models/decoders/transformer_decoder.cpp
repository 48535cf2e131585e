#include <ATen/ATen.h>
#include <spdlog/fmt/fmt.h>

#include "kernels/matmul.h"
#include "models/decoders/decoder.h"
#include "nn/attention.h"

namespace cognate::models {
namespace {

/// PyTorch's post-norm TransformerDecoder with ReLU and a final norm, under its parameter names. States that are wider
/// than it, as an LSTM's are, first pass a linear layer.
class TransformerDecoder final : public Decoder {
 public:
  TransformerDecoder(const Encoder& encoder, const DecoderOptions& settings) : Decoder(encoder, settings) {
    if (const int64_t states = encoder.state_width(); states != width())
      bridge_ = nn::Linear::add_to(*this, "bridge", states, width());
    for (int64_t i = 0; i < *settings.layers; ++i) {
      const std::string name = fmt::format("layers.{}.", i);
      layers_.push_back({
          .own = nn::SelfAttention::add_to(*this, name + "self_attn", width(), *settings.heads),
          .source = nn::SelfAttention::add_to(*this, name + "multihead_attn", width(), *settings.heads),
          .expand = nn::Linear::add_to(*this, name + "linear1", width(), *settings.feed_forward),
          .contract = nn::Linear::add_to(*this, name + "linear2", *settings.feed_forward, width()),
          .norms = {nn::LayerNorm::add_to(*this, name + "norm1", width()),
                    nn::LayerNorm::add_to(*this, name + "norm2", width()),
                    nn::LayerNorm::add_to(*this, name + "norm3", width())},
      });
    }
    norm_ = nn::LayerNorm::add_to(*this, "norm", width());
  }

  Bytes bytes_per_token() const override {
    const int64_t layers = std::ssize(layers_);
    const int64_t vector = nn::kFloatBytes * width();
    const int64_t inner = nn::kFloatBytes * *options().feed_forward;
    // In vectors for each token. A layer keeps a source token's key and value.
    constexpr Bytes kKeptByLayer{.source = 2, .target = 12};
    constexpr Bytes kScratch{.source = 7, .target = 6};
    const Bytes kept{layers * kKeptByLayer.source * vector, layers * (kKeptByLayer.target * vector + inner)};
    const Bytes scratch{kScratch.source * vector, kScratch.target * vector + 2 * inner};
    return {kept.source + scratch.source, kept.target + scratch.target};
  }

 private:
  struct Layer {
    nn::SelfAttention own, source;
    nn::Linear expand, contract;
    std::array<nn::LayerNorm, 3> norms;

    /// The rows [first, end) of the source's projections, in widths.
    at::Tensor project(const at::Tensor& x, int64_t first, int64_t end) const {
      const auto part = [&](const at::Tensor& all) { return all.slice(0, first * x.size(1), end * x.size(1)); };
      return kernels::linear(x, part(source.projections[0].weight), part(source.projections[0].bias));
    }

    /// All that follows the attention to its own tokens, which gave `attended`.
    at::Tensor finish(at::Tensor x, const at::Tensor& attended, const at::Tensor& keys_and_values,
                      const kernels::AttentionLayout& layout, const kernels::Dropout& dropout) const {
      x = norms[0](own.output(attended), x, dropout.at(1)).fp32;
      const std::vector<at::Tensor> read = keys_and_values.chunk(2, 1);
      x = norms[1](source.output(kernels::attention(project(x, 0, 1), read[0], read[1], layout, dropout.at(2))), x,
                   dropout.at(3))
              .fp32;
      return norms[2](contract(kernels::relu_dropout(expand(x), dropout.at(4))), x, dropout.at(5)).fp32;
    }
  };

  void read_source(const at::Tensor& memory, DecoderCache& cache) const override {
    const at::Tensor states = bridge_.weight.defined() ? bridge_(memory) : memory;
    for (const Layer& layer : layers_) {
      cache.by_token.push_back(layer.project(states, 1, 3));
      cache.by_row.push_back(at::empty({std::ssize(cache.offsets) - 1, 0, 2 * width()}, memory.options()));
    }
  }

  at::Tensor run(at::Tensor x, const DecoderCache& cache, const kernels::AttentionLayout& source,
                 const kernels::Dropout& dropout) const override {
    const kernels::AttentionLayout own{source.query_offsets, source.query_offsets, source.heads, /*causal=*/true};
    for (size_t i = 0; i < layers_.size(); ++i) {
      const std::vector<at::Tensor> parts = layers_[i].own.projections[0](x).chunk(3, 1);
      const at::Tensor attended = kernels::attention(parts[0], parts[1], parts[2], own, dropout.at(i).at(0));
      x = layers_[i].finish(x, attended, cache.by_token[i], source, dropout.at(i));
    }
    return norm_(x);
  }

  at::Tensor advance(at::Tensor x, DecoderCache& cache, const kernels::AttentionLayout& source) const override {
    const kernels::AttentionLayout own{even_offsets(x.size(0), 1), even_offsets(x.size(0), cache.position + 1),
                                       source.heads};
    for (size_t i = 0; i < layers_.size(); ++i) {
      const at::Tensor projected = layers_[i].own.projections[0](x);
      at::Tensor& past = cache.by_row[i];  // [rows, tokens, keys and values]
      past = at::cat({past, projected.slice(1, width()).unsqueeze(1)}, 1);
      const std::vector<at::Tensor> read = past.flatten(0, 1).chunk(2, 1);
      const at::Tensor attended = kernels::attention(projected.slice(1, 0, width()), read[0], read[1], own, {});
      x = layers_[i].finish(x, attended, cache.by_token[i], source, {});
    }
    return norm_(x);
  }

  nn::Linear bridge_;
  std::vector<Layer> layers_;
  nn::LayerNorm norm_;
};

}  // namespace

std::unique_ptr<Decoder> make_transformer_decoder(const Encoder& encoder, const DecoderOptions& options) {
  return std::make_unique<TransformerDecoder>(encoder, options);
}

}  // namespace cognate::models
