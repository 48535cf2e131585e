// ModernBertModel of transformers, under its parameter names.

#include "models/modernbert/modernbert.h"

#include <spdlog/fmt/fmt.h>

namespace cognate::models {
namespace {

nn::GatedLayer::Blocks modernbert_blocks(const BlockMaker& make, int64_t layer) {
  const auto& own = make.options.own.get<ModernBertOptions>();
  const bool in_attention = make.options.own.get<BiasOptions>().attention_bias;
  const bool in_feed_forward = make.options.own.get<FeedForwardBiasOptions>().feed_forward_bias;
  const std::string name = fmt::format("layers.{}.", layer);
  const int64_t width = make.width;
  return {
      .attention = {.projections = {make.linear(name + "attn.Wqkv", width, 3 * width, in_attention)},
                    .output = make.linear(name + "attn.Wo", width, width, in_attention),
                    .heads = make.heads,
                    .theta = own.has_window(layer) ? own.window_rope_theta : make.theta,
                    .reach = {.window = own.has_window(layer) ? own.window : 0}},
      .feed_forward = {.expansions = {make.linear(name + "mlp.Wi", width, 2 * make.inner, in_feed_forward)},
                       .contract = make.linear(name + "mlp.Wo", make.inner, width, in_feed_forward),
                       .activation = make.activation},
      // The embedding ends with a norm, so the first layer starts without one.
      .first_norm = layer == 0 ? std::nullopt : std::optional(make.layer_norm(name + "attn_norm", own.norm_bias)),
      .second_norm = make.layer_norm(name + "mlp_norm", own.norm_bias),
  };
}

Body build_modernbert(nn::Module& module, const ModelOptions& options, const at::Tensor& tokens) {
  const BlockMaker make{module, options};
  const bool norm_bias = options.own.get<ModernBertOptions>().norm_bias;
  Body body{std::make_unique<nn::TokenEmbedding>(tokens, make.layer_norm("embeddings.norm", norm_bias))};
  for (int64_t i = 0; i < *options.layers; ++i)
    body.layers.push_back(std::make_unique<nn::GatedLayer>(modernbert_blocks(make, i)));
  body.final_norm = make.layer_norm("final_norm", norm_bias);
  return body;
}

void resolve_modernbert(ModelOptions& options, int64_t max_length) {
  options.own.get<StockOptions>().resolve("gelu", 1e-5, max_length);
  std::optional<double>& theta = options.own.get<RotaryOptions>().rope_theta;
  if (!theta) theta = 160'000;
}

MlmHeadStyle modernbert_mlm_head(const ModelOptions& options) {
  const auto& stock = options.own.get<StockOptions>();
  return {.activation = stock.activation, .norm_eps = *stock.norm_eps, .has_bias = true, .has_inner_biases = false};
}

}  // namespace

void ModernBertOptions::declare(ModelOptions& options, Section section) {
  auto& own = options.own.get<ModernBertOptions>();
  section
      .add("layer_pattern", &own.layer_pattern,
           "A letter for each layer, repeated as needed: `g` attends to all tokens, and `w` to a window.")
      .fixed();
  section.check({"layer_pattern"}, [&own]() -> std::string {
    if (!own.layer_pattern.empty() && own.layer_pattern.find_first_not_of("gw") == std::string::npos) return "";
    return "model.layer_pattern must be made of the letters g and w; try gww";
  });
  section.add("window", &own.window, "How many tokens on each side a layer with a window attends to.")
      .range(1, kMaxTableRows)
      .fixed();
  section.add("window_rope_theta", &own.window_rope_theta, "`rope_theta` for those layers.").range(1, 1e12).fixed();
  section.add("norm_bias", &own.norm_bias, "The norms have biases.").fixed();
}

Family modernbert_family() {
  Family family = rotary_family("modernbert", stock_modernbert());
  family.options.insert(family.options.end(), {require_even_heads, BiasOptions::declare,
                                               FeedForwardBiasOptions::declare, ModernBertOptions::declare});
  family.build = build_modernbert;
  family.embedding = kModernBertEmbedding;
  family.resolve = resolve_modernbert;
  family.mlm_head = modernbert_mlm_head;
  return family;
}

}  // namespace cognate::models
