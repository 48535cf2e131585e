// NomicBERT, under the parameter names of Nomic's own files, which transformers also reads and writes.

#include "models/nomic_bert/nomic_bert.h"

#include <spdlog/fmt/fmt.h>

namespace cognate::models {
namespace {

Body build_nomic_bert(nn::Module& module, const ModelOptions& options, const at::Tensor& tokens) {
  const BlockMaker make{module, options};
  const int64_t width = options.width;
  const at::Tensor types = module.add_parameter("embeddings.token_type_embeddings.weight",
                                                {options.own.get<TokenTypeOptions>().token_types, width},
                                                nn::Init::normal(*options.embedding_std));
  Body body{std::make_unique<nn::TokenEmbedding>(tokens, make.layer_norm("emb_ln", /*has_bias=*/true), types)};
  for (int64_t i = 0; i < *options.layers; ++i) {
    const std::string name = fmt::format("encoder.layers.{}.", i);
    body.layers.push_back(std::make_unique<nn::GatedLayer>(nn::GatedLayer::Blocks{
        .attention = {.projections = {make.linear(name + "attn.Wqkv", width, 3 * width)},
                      .output = make.linear(name + "attn.out_proj", width, width),
                      .heads = make.heads,
                      .theta = make.theta},
        .feed_forward = {.expansions = {make.linear(name + "mlp.fc12", width, make.inner),
                                        make.linear(name + "mlp.fc11", width, make.inner)},
                         .contract = make.linear(name + "mlp.fc2", make.inner, width),
                         .activation = make.activation},
        .first_norm = make.layer_norm(name + "norm1", /*has_bias=*/true),
        .second_norm = make.layer_norm(name + "norm2", /*has_bias=*/true),
        .norms_first = false,
    }));
  }
  return body;
}

void resolve_nomic_bert(ModelOptions& options, int64_t max_length) {
  options.own.get<StockOptions>().resolve("silu", 1e-12, max_length);
  std::optional<double>& theta = options.own.get<RotaryOptions>().rope_theta;
  if (!theta) theta = 1'000;
}

}  // namespace

Family nomic_bert_family() {
  Family family = rotary_family("nomic_bert", stock_nomic_bert());
  family.options.insert(family.options.end(), {require_even_heads, TokenTypeOptions::declare});
  family.build = build_nomic_bert;
  family.embedding = kNomicEmbedding;
  family.resolve = resolve_nomic_bert;
  return family;
}

}  // namespace cognate::models
