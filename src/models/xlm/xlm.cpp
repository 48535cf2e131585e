// The encoder of TransCoder and DOBF, under its parameter names: a BERT whose token type is the language.

#include "models/xlm/xlm.h"

#include <spdlog/fmt/fmt.h>

#include "models/bert/bert.h"
#include "models/languages.h"
#include "nn/layers/post_norm_layer.h"

namespace cognate::models {
namespace {

Body build_xlm(nn::Module& module, const ModelOptions& options, const at::Tensor& tokens) {
  const auto& [heads, inner] = options.own.get<AttentionOptions>();
  const auto& own = options.own.get<XlmOptions>();
  const XlmBlocks blocks{module, options, options.width, heads};
  at::Tensor languages;
  if (own.language_embedding && own.languages.size() > 1)
    languages = module.add_parameter(kXlmLanguages, {std::ssize(own.languages), options.width}, blocks.normal());
  Body body{blocks.embedding(tokens, languages)};
  for (int64_t i = 0; i < *options.layers; ++i) {
    body.layers.push_back(std::make_unique<nn::PostNormLayer>(nn::PostNormLayer::Blocks{
        .attention = blocks.attention("attentions", i, options.width),
        .feed_forward = blocks.feed_forward(i, *inner),
        .first_norm = blocks.norm("layer_norm1", i),
        .second_norm = blocks.norm("layer_norm2", i),
    }));
  }
  return body;
}

void resolve_xlm(ModelOptions& options, int64_t max_length) {
  constexpr int64_t kUsualPositions = 2048;  // which a decoder has too
  options.own.get<StockOptions>().resolve(
      "relu", nn::LayerNorm::kUsualEps,
      std::max(kUsualPositions, max_length + options.own.get<BertOptions>().unused_positions()));
}

InputRules xlm_input_rules(const ModelOptions& options) {
  const std::optional<int64_t> positions = options.own.get<StockOptions>().positions;
  return {.longest = positions ? *positions - options.own.get<BertOptions>().unused_positions() : INT64_MAX};
}

}  // namespace

void XlmOptions::declare(ModelOptions& options, Section section) {
  auto& own = options.own.get<XlmOptions>();
  section
      .add("languages", &own.languages,
           "Each has a row that is added to its tokens. `java` also matches `java_sa`. Other languages take the first.")
      .fixed();
  section.check({"languages"}, [&own] { return check_languages("model.languages", own.languages); });
  section.add("language_embedding", &own.language_embedding, "If false, the languages have no rows.").fixed();
}

std::unique_ptr<nn::LearnedEmbedding> XlmBlocks::embedding(const at::Tensor& tokens,
                                                           const at::Tensor& languages) const {
  const auto& own = options.own.get<StockOptions>();
  nn::LearnedEmbedding::Tables tables{
      .tokens = tokens,
      .positions = module.add_parameter("position_embeddings.weight", {*own.positions, width}, normal()),
      .token_types = languages,
      .norm = nn::LayerNorm::add_to(module, "layer_norm_emb", width, *own.norm_eps),
      .types_are_languages = true,
  };
  return std::make_unique<nn::LearnedEmbedding>(std::move(tables), options.own.get<BertOptions>().position_padding_id);
}

nn::SelfAttention XlmBlocks::attention(std::string_view name, int64_t layer, int64_t source_width) const {
  const auto linear = [&](const char* part, int64_t inputs) {
    return nn::Linear::add_to(module, fmt::format("{}.{}.{}_lin", name, layer, part), inputs, width);
  };
  return {{linear("q", width), linear("k", source_width), linear("v", source_width)}, linear("out", width), heads};
}

nn::FeedForward XlmBlocks::feed_forward(int64_t layer, int64_t inner) const {
  return {.expand = nn::Linear::add_to(module, fmt::format("ffns.{}.lin1", layer), width, inner),
          .contract = nn::Linear::add_to(module, fmt::format("ffns.{}.lin2", layer), inner, width),
          .activation = {options.own.get<StockOptions>().activation}};
}

nn::LayerNorm XlmBlocks::norm(std::string_view name, int64_t layer) const {
  return nn::LayerNorm::add_to(module, fmt::format("{}.{}", name, layer), width,
                               *options.own.get<StockOptions>().norm_eps);
}

Family xlm_family() {
  return {
      .name = "xlm",
      .options = {AttentionOptions::declare, StockOptions::declare, BertOptions::declare, XlmOptions::declare},
      .build = build_xlm,
      .default_layers = 6,
      .default_pooling = "cls",
      .embedding = "embeddings.weight",
      .has_sinusoids = false,
      .resolve = resolve_xlm,
      .input_rules = xlm_input_rules,
      .languages = [](const ModelOptions& options) -> std::span<const std::string> {
        return options.own.get<XlmOptions>().languages;
      },
  };
}

}  // namespace cognate::models
