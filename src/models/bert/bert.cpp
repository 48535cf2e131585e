// Hugging Face's BertModel and RobertaModel less the pooler, under their parameter names.

#include "models/bert/bert.h"

#include <spdlog/fmt/fmt.h>

#include "nn/layers/post_norm_layer.h"

namespace cognate::models {
namespace {

Body build_bert(nn::Module& module, const ModelOptions& options, const at::Tensor& tokens) {
  const int64_t width = options.width;
  const auto& [heads, inner] = options.own.get<AttentionOptions>();
  const auto& own = options.own.get<StockOptions>();
  const int64_t token_types = options.own.get<TokenTypeOptions>().token_types;
  const nn::Init normal = nn::Init::normal(*options.embedding_std);
  const auto dense = [&](const std::string& name, int64_t inputs, int64_t outputs) {
    return nn::Linear::add_to(module, name, inputs, outputs, normal);
  };
  const auto norm = [&](const std::string& name) {
    return nn::LayerNorm::add_to(module, name + ".LayerNorm", width, *own.norm_eps);
  };

  nn::LearnedEmbedding::Tables tables{
      .tokens = tokens,
      .positions = module.add_parameter("embeddings.position_embeddings.weight", {*own.positions, width}, normal),
      .token_types = module.add_parameter("embeddings.token_type_embeddings.weight", {token_types, width}, normal),
      .norm = norm("embeddings"),
  };
  Body body{
      std::make_unique<nn::LearnedEmbedding>(std::move(tables), options.own.get<BertOptions>().position_padding_id)};
  for (int64_t i = 0; i < *options.layers; ++i) {
    const std::string name = fmt::format("encoder.layer.{}.", i);
    const auto square = [&](const char* part) { return dense(name + "attention." + part, width, width); };
    body.layers.push_back(std::make_unique<nn::PostNormLayer>(nn::PostNormLayer::Blocks{
        .attention = {{square("self.query"), square("self.key"), square("self.value")}, square("output.dense"), heads},
        .feed_forward = {.expand = dense(name + "intermediate.dense", width, *inner),
                         .contract = dense(name + "output.dense", *inner, width),
                         .activation = {own.activation}},
        .first_norm = norm(name + "attention.output"),
        .second_norm = norm(name + "output"),
    }));
  }
  return body;
}

void resolve_bert(ModelOptions& options, int64_t max_length) {
  options.own.get<StockOptions>().resolve("gelu", 1e-12,
                                          max_length + options.own.get<BertOptions>().unused_positions());
}

InputRules bert_input_rules(const ModelOptions& options) {
  const auto& own = options.own.get<BertOptions>();
  const std::optional<int64_t> positions = options.own.get<StockOptions>().positions;
  return {.longest = positions ? *positions - own.unused_positions() : INT64_MAX,
          .separators = own.is_roberta() ? 2 : 1};
}

MlmHeadStyle bert_mlm_head(const ModelOptions& options) {
  const auto& own = options.own.get<StockOptions>();
  return {.activation = own.activation, .norm_eps = *own.norm_eps, .has_bias = true};
}

}  // namespace

void BertOptions::declare(ModelOptions& options, Section section) {
  auto& own = options.own.get<BertOptions>();
  const std::optional<int64_t>& positions = options.own.get<StockOptions>().positions;
  section
      .add("position_padding_id", &own.position_padding_id,
           "RoBERTa's positions count on from this id, and pass over its tokens. With -1 they count from 0, as BERT's "
           "do.")
      .range(-1, kMaxTableRows)
      .fixed();
  section.check({"positions", "position_padding_id"}, [&own, &positions]() -> std::string {
    if (!positions || *positions - own.unused_positions() >= kFewestPositions) return "";
    return fmt::format("model.positions is {}, which leaves no room for text; raise it", *positions);
  });
}

Family bert_family() {
  return {
      .name = "bert",
      .options = {AttentionOptions::declare, StockOptions::declare, BertOptions::declare, TokenTypeOptions::declare},
      .build = build_bert,
      .default_layers = 12,
      .default_std = 0.02,
      .embedding = "embeddings.word_embeddings.weight",
      .has_sinusoids = false,
      .has_text_models = true,
      .resolve = resolve_bert,
      .input_rules = bert_input_rules,
      .mlm_head = bert_mlm_head,
      .foreign = {.stock = &stock_bert()},
  };
}

}  // namespace cognate::models
