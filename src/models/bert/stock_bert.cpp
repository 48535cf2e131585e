// Hugging Face's BERT and RoBERTa: the keys of config.json, and the names of weights.

#include <ATen/ATen.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>

#include "base/config/options_json.h"
#include "models/bert/bert.h"
#include "models/model.h"
#include "models/stock/stock_config.h"

namespace cognate::models {
namespace {

std::vector<ConfigKey> bert_keys() {
  return usual_keys_and({{"dropout", "hidden_dropout_prob"},
                         {"activation", "hidden_act"},
                         {"norm_eps", "layer_norm_eps"},
                         {"token_types", "type_vocab_size"}});
}

/// Early files call a norm's parameters gamma and beta.
std::string with_modern_ending(std::string name) {
  if (name.ends_with("LayerNorm.gamma")) name.replace(name.size() - 5, 5, "weight");
  if (name.ends_with("LayerNorm.beta")) name.replace(name.size() - 4, 4, "bias");
  return name;
}

void add_bert_encoder(StoredWeights& stored, const std::string& module, const std::string& prefix) {
  for (const std::string& name : stored.contents.order) {
    if (!name.starts_with(prefix) || name.ends_with(".position_ids") || name.ends_with(".token_type_ids")) continue;
    const std::string parameter = name.substr(prefix.size());
    if (parameter.starts_with("embeddings.") || parameter.starts_with("encoder.") ||
        parameter.starts_with(kProjectionHead)) {
      stored.modules[module][with_modern_ending(parameter)] = name;
    }
  }
}

/// Only one whose output is tied to the embedding, as ours is.
void add_bert_head(StoredWeights& stored, const std::string& root) {
  constexpr auto kParts = std::to_array<ConfigKey>({{"0.", "lm_head.dense."},
                                                    {"2.", "lm_head.layer_norm."},
                                                    {"bias", "lm_head.bias"},
                                                    {"0.", "cls.predictions.transform.dense."},
                                                    {"2.", "cls.predictions.transform.LayerNorm."},
                                                    {"bias", "cls.predictions.bias"}});
  StoredWeights::Names head;
  for (const std::string& name : stored.contents.order) {
    for (const auto& [ours, theirs] : kParts) {
      const std::string start = root + theirs;
      if (name.starts_with(start)) head[ours + with_modern_ending(name).substr(start.size())] = name;
    }
  }
  if (head.contains("0.weight")) stored.modules[kMlmModule] = head;
}

Json bert_options_from(const Json& config, std::string_view model_type, const fs::path& source) {
  ConfigReader reader(
      config, source,
      {{"kind", "bert"}, {"width", 768}, {"layers", 12}, {"heads", 12}, {"feed_forward", 3072}, {"positions", 512}});
  reader.allow_only("position_embedding_type", "absolute");
  reader.allow_only("auto_map");
  reader.take(bert_keys());
  if (model_type == "roberta") reader.options["position_padding_id"] = value_or<int64_t>(config, "pad_token_id", 1);
  return reader.options;
}

Json bert_config_from(const Description& description) {
  const Json options = options_to_json(description.options);
  const tokenize::Roles& roles = description.tokenizer.roles();
  const auto& own = description.options.own.get<BertOptions>();
  const bool roberta = own.is_roberta();
  Json config{{"model_type", roberta ? "roberta" : "bert"},
              {"architectures", Json::array({roberta ? "RobertaModel" : "BertModel"})},
              {"vocab_size", description.embedding_rows()},
              {"pad_token_id", roberta ? own.position_padding_id : std::max(roles.pad, 0)},
              {"attention_probs_dropout_prob", options["dropout"]}};
  for (const auto& [ours, theirs] : bert_keys()) config[theirs] = options[ours];
  return config;
}

/// TraceBERT has an encoder for code, `cbert`, and may have one for text, `nbert`.
bool find_bert_modules(StoredWeights& stored) {
  const std::vector<std::string> prefixes = stored.prefixes_of("embeddings.word_embeddings.weight");
  if (prefixes.empty() || !stored.prefixes_of("emb_ln.weight").empty()) return false;  // that is NomicBERT
  const auto ending_with = [&](std::string_view end) {
    return std::ranges::find_if(prefixes, [&](const std::string& prefix) { return prefix.ends_with(end); });
  };
  const auto code = ending_with("cbert.");
  const std::string& prefix = code != prefixes.end() ? *code : prefixes[0];
  add_bert_encoder(stored, kMainModule, prefix);
  if (const auto text = ending_with("nbert."); text != prefixes.end()) add_bert_encoder(stored, kTextModule, *text);
  for (const std::string_view body : {"roberta.", "bert."}) {
    if (prefix.ends_with(body)) add_bert_head(stored, prefix.substr(0, prefix.size() - body.size()));
  }
  stored.type = code != prefixes.end() || prefix == "bert.roberta." ? "tracebert"
                : prefix.starts_with("encoder.")                    ? "codexglue"
                                                                    : "huggingface";
  return true;
}

Json infer_bert_options(const StoredWeights& stored) {
  constexpr int64_t kHeadWidth = 64;
  const int64_t width = stored.shape_of("embeddings.word_embeddings.weight", 2)[1];
  const int64_t positions = stored.shape_of("embeddings.position_embeddings.weight", 2)[0];
  if (width % kHeadWidth != 0) {
    throw InputError(
        "{} does not say how many attention heads it has; put the config.json of the model that it was "
        "trained from beside it, or give that model's folder as the tokenizer",
        printable(stored.path));
  }
  const int64_t token_types = stored.shape_of("embeddings.token_type_embeddings.weight", 2)[0];
  const bool roberta = positions % kHeadWidth == 2 || token_types == 1;
  spdlog::warn("{} has no config.json beside it or its tokenizer, so it is taken as a stock {} with {} attention heads",
               printable(stored.path), roberta ? "RoBERTa" : "BERT", width / kHeadWidth);
  return {{"kind", "bert"},
          {"width", width},
          {"layers", stored.count_layers("encoder.layer.", ".output.dense.bias")},
          {"heads", width / kHeadWidth},
          {"feed_forward", stored.shape_of("encoder.layer.0.intermediate.dense.weight", 2)[0]},
          {"norm_eps", roberta ? 1e-5 : 1e-12},
          {"positions", positions},
          {"token_types", token_types},
          {"position_padding_id", roberta ? 1 : -1}};
}

/// The stock class has a pooler, which would otherwise start at random.
nn::NamedTensors bert_pooler(const Description& description, const at::Tensor& like) {
  const int64_t width = description.options.width;
  return {{"pooler.dense.weight", at::eye(width, like.options())},
          {"pooler.dense.bias", at::zeros({width}, like.options())}};
}

GgufForm bert_in_gguf(const ModelOptions& options) {
  const auto& stock = options.own.get<StockOptions>();
  const int64_t unused = options.own.get<BertOptions>().unused_positions();
  return {.architecture = "bert",
          .keys = {{"attention.layer_norm_epsilon", *stock.norm_eps}, {"attention.causal", false}},
          .names = {{"embeddings.word_embeddings.", "token_embd."},
                    {"embeddings.token_type_embeddings.", "token_types."},
                    {"embeddings.position_embeddings.", "position_embd."},
                    {"embeddings.LayerNorm.", "token_embd_norm."},
                    {"encoder.layer.", "blk."},
                    {"attention.self.query", "attn_q"},
                    {"attention.self.key", "attn_k"},
                    {"attention.self.value", "attn_v"},
                    {"attention.output.dense", "attn_output"},
                    {"attention.output.LayerNorm", "attn_output_norm"},
                    {"intermediate.dense", "ffn_up"},
                    {"output.dense", "ffn_down"},
                    {"output.LayerNorm", "layer_output_norm"}},
          .rearrange =
              [unused](const std::string& name, const at::Tensor& weight) {
                return name.starts_with("position_embd.") ? weight.slice(0, unused) : weight;
              },
          .unsupported = stock.activation.starts_with("gelu") ? "" : "the activation " + stock.activation};
}

}  // namespace

const StockModel& stock_bert() {
  static const StockModel stock{
      .model_types = {"bert", "roberta"},
      .title = "BERT, RoBERTa",
      .options_from_config = bert_options_from,
      .options_from_weights = infer_bert_options,
      .find_modules = find_bert_modules,
      .config_from = bert_config_from,
      .missing_weights = bert_pooler,
      .gguf = bert_in_gguf,
      .is_lenient = true,
  };
  return stock;
}

}  // namespace cognate::models
