#include <ATen/ATen.h>

#include "models/decoders/stacked_decoder.h"
#include "models/xlm/xlm.h"

namespace cognate::models {
namespace {

/// The decoder of TransCoder and DOBF, under its parameter names. It has embeddings of its own.
class XlmDecoder final : public StackedDecoder {
 public:
  XlmDecoder(const Encoder& reader, const DecoderOptions& settings, std::vector<std::string> names)
      : StackedDecoder(reader, settings, std::move(names)) {
    const ModelOptions& model = reader.options();
    const XlmBlocks blocks{*this, model, width(), *settings.heads};
    const int64_t words = reader.embedding().size(0);
    output_.table = add_parameter("embeddings.weight", {words, width()}, blocks.normal());
    if (model.own.get<XlmOptions>().language_embedding) add_language_table(kXlmLanguages, *model.embedding_std);
    block_ = blocks.embedding(output_.table, language_table());
    for (int64_t i = 0; i < *settings.layers; ++i) {
      add_layer(
          {.own = blocks.attention("attentions", i, width()),
           .source = blocks.attention("encoder_attn", i, reader.state_width()),
           .feed_forward = blocks.feed_forward(i, *settings.feed_forward),
           .norms = {blocks.norm("layer_norm1", i), blocks.norm("layer_norm15", i), blocks.norm("layer_norm2", i)}});
    }
    if (!settings.tied) output_.table = add_parameter("pred_layer.proj.weight", {words, width()}, blocks.normal());
    output_.bias = add_parameter("pred_layer.proj.bias", {words}, nn::Init::constant(0));
  }

  at::Tensor embed(const TargetTokens& tokens) const override {
    return block_->of_rows(tokens.ids, tokens.positions + (block_->padding_id() + 1), tokens.languages);
  }
  OutputLayer output_layer() const override { return output_; }
  bool writes_any_token() const override { return true; }

  /// As in TransCoder, only the attention to the source is new.
  void start_from_encoder() const override {
    const at::NoGradGuard no_grad;
    const nn::NamedTensors& theirs = encoder().named_parameters();
    for (const auto& [name, tensor] : named_parameters()) {
      const auto twin = std::ranges::find(theirs, name, &nn::NamedTensor::name);
      if (twin != theirs.end() && twin->tensor.sizes() == tensor.sizes()) tensor.copy_(twin->tensor);
    }
  }

 private:
  std::unique_ptr<nn::LearnedEmbedding> block_;
  OutputLayer output_;
};

}  // namespace

std::unique_ptr<Decoder> make_xlm_decoder(const Encoder& encoder, const DecoderOptions& options,
                                          std::vector<std::string> languages) {
  const std::vector<std::string>& own = encoder.options().own.get<XlmOptions>().languages;
  if (!own.empty()) languages = own;
  return std::make_unique<XlmDecoder>(encoder, options, std::move(languages));
}

}  // namespace cognate::models
