// PyTorch's post-norm TransformerEncoder with ReLU and a final norm, under its parameter names. It is ContraCode's.

#include <spdlog/fmt/fmt.h>

#include "models/model_options.h"
#include "models/stored_weights.h"
#include "nn/layers/post_norm_layer.h"

namespace cognate::models {
namespace {

struct TransformerOptions {
  int64_t unattended_id = -1;

  static void declare(ModelOptions& options, Section section) {
    section
        .add(
            "unattended_id", &options.own.get<TransformerOptions>().unattended_id,
            "Tokens with this id are never attended to, and `max` pooling leaves them out. ContraCode's models have 0.")
        .range(-1, kMaxTableRows)
        .fixed();
  }
};

InputRules transformer_input_rules(const ModelOptions& options) {
  return {.unattended_id = options.own.get<TransformerOptions>().unattended_id};
}

Body build_transformer(nn::Module& module, const ModelOptions& options, const at::Tensor& tokens) {
  const int64_t width = options.width;
  const auto& [heads, inner] = options.own.get<AttentionOptions>();
  Body body{std::make_unique<nn::SinusoidalEmbedding>(tokens)};
  for (int64_t i = 0; i < *options.layers; ++i) {
    const std::string name = fmt::format("encoder.layers.{}.", i);
    nn::PostNormLayer::Blocks blocks{
        .attention = nn::SelfAttention::add_to(module, name + "self_attn", width, heads),
        .feed_forward = {.expand = nn::Linear::add_to(module, name + "linear1", width, *inner),
                         .contract = nn::Linear::add_to(module, name + "linear2", *inner, width),
                         .inner_dropout = true},
        .first_norm = nn::LayerNorm::add_to(module, name + "norm1", width),
        .second_norm = nn::LayerNorm::add_to(module, name + "norm2", width),
    };
    blocks.attention.skips_tokens = options.input_rules().unattended_id >= 0;
    body.layers.push_back(std::make_unique<nn::PostNormLayer>(std::move(blocks)));
  }
  body.final_norm = nn::LayerNorm::add_to(module, "encoder.norm", width);
  return body;
}

Json contracode_transformer_options(const StoredWeights& stored, int64_t stated_heads) {
  constexpr int64_t kTheirHeads = 8;
  constexpr int64_t kTheirPaddingId = 0;
  return {{"layers", stored.count_layers("encoder.layers.", ".linear1.weight")},
          {"heads", stated_heads > 0 ? stated_heads : kTheirHeads},
          {"feed_forward", stored.shape_of("encoder.layers.0.linear1.weight", 2)[0]},
          {"unattended_id", kTheirPaddingId}};
}

constexpr ContraCodeModel kContraCodeTransformer{"encoder.layers.0.", contracode_transformer_options};

constexpr std::string_view kTransformerModelingFile =
#include "modeling_transformer.py.inc"
    ;

}  // namespace

Family transformer_family() {
  return {
      .name = "transformer",
      .options = {AttentionOptions::declare, TransformerOptions::declare},
      .build = build_transformer,
      .default_layers = 6,
      .input_rules = transformer_input_rules,
      .foreign = {.modeling_file = kTransformerModelingFile, .contracode = &kContraCodeTransformer},
  };
}

}  // namespace cognate::models
