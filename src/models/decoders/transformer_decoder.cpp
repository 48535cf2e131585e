#include <spdlog/fmt/fmt.h>

#include "models/decoders/stacked_decoder.h"

namespace cognate::models {
namespace {

/// PyTorch's post-norm TransformerDecoder with ReLU and a final norm, under its parameter names. States that are wider
/// than it, as an LSTM's are, first pass a linear layer.
class TransformerDecoder final : public StackedDecoder {
 public:
  TransformerDecoder(const Encoder& reader, const DecoderOptions& settings, std::vector<std::string> names)
      : StackedDecoder(reader, settings, std::move(names)) {
    add_language_table("languages.weight", 1);
    if (const int64_t states = reader.state_width(); states != width())
      bridge_ = nn::Linear::add_to(*this, "bridge", states, width());
    for (int64_t i = 0; i < *settings.layers; ++i)
      add_layer(DecoderLayer::add_to(*this, fmt::format("layers.{}.", i), width(), settings));
    norm_ = nn::LayerNorm::add_to(*this, "norm", width());
  }

  at::Tensor finish(const at::Tensor& x) const override { return norm_(x); }

 private:
  at::Tensor memory(const Source& source) const override {
    return bridge_.weight.defined() ? bridge_(source.states.tokens) : source.states.tokens;
  }

  nn::Linear bridge_;
  nn::LayerNorm norm_;
};

}  // namespace

std::unique_ptr<Decoder> make_transformer_decoder(const Encoder& encoder, const DecoderOptions& options,
                                                  std::vector<std::string> languages) {
  return std::make_unique<TransformerDecoder>(encoder, options, std::move(languages));
}

}  // namespace cognate::models
