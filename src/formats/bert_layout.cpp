#include "formats/bert_layout.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>

#include "formats/import/importers.h"
#include "formats/model_folder.h"

namespace cognate::formats {
namespace {

struct BertKey {
  const char* ours;
  const char* theirs;
};

constexpr auto kBertKeys = std::to_array<BertKey>({
    {"width", "hidden_size"},
    {"layers", "num_hidden_layers"},
    {"heads", "num_attention_heads"},
    {"feed_forward", "intermediate_size"},
    {"dropout", "hidden_dropout_prob"},
    {"embedding_std", "initializer_range"},
    {"activation", "hidden_act"},
    {"norm_eps", "layer_norm_eps"},
    {"positions", "max_position_embeddings"},
    {"token_types", "type_vocab_size"},
});

/// Early files call a norm's parameters gamma and beta.
std::string with_modern_ending(std::string name) {
  if (name.ends_with("LayerNorm.gamma")) name.replace(name.size() - 5, 5, "weight");
  if (name.ends_with("LayerNorm.beta")) name.replace(name.size() - 4, 4, "bias");
  return name;
}

void add_bert_encoder(StoredModel& stored, const std::string& module, const std::string& prefix) {
  for (const std::string& name : stored.contents.order) {
    if (!name.starts_with(prefix) || name.ends_with(".position_ids") || name.ends_with(".token_type_ids")) continue;
    const std::string parameter = name.substr(prefix.size());
    if (parameter.starts_with("embeddings.") || parameter.starts_with("encoder.") ||
        parameter.starts_with(models::kProjectionHead)) {
      stored.modules[module][with_modern_ending(parameter)] = name;
    }
  }
}

/// Only one whose output is tied to the embedding, as ours is.
void add_bert_head(StoredModel& stored, const std::string& root) {
  constexpr auto kParts = std::to_array<BertKey>({{"0.", "lm_head.dense."},
                                                  {"2.", "lm_head.layer_norm."},
                                                  {"bias", "lm_head.bias"},
                                                  {"0.", "cls.predictions.transform.dense."},
                                                  {"2.", "cls.predictions.transform.LayerNorm."},
                                                  {"bias", "cls.predictions.bias"}});
  StoredModel::Names head;
  for (const std::string& name : stored.contents.order) {
    for (const auto& [ours, theirs] : kParts) {
      const std::string start = root + theirs;
      if (name.starts_with(start)) head[ours + with_modern_ending(name).substr(start.size())] = name;
    }
  }
  if (head.contains("0.weight")) stored.modules["mlm_head"] = head;
}

/// The classifier of a TraceBERT model. The single one is a RobertaForSequenceClassification.
void add_link_head(StoredModel& stored, bool single) {
  StoredModel::Names head;
  for (const std::string parameter : {"dense.weight", "dense.bias", "output_layer.weight", "output_layer.bias"}) {
    const std::string renamed =
        parameter.starts_with("dense") ? parameter : "out_proj" + parameter.substr(parameter.find('.'));
    const std::string name = single ? "bert.classifier." + renamed : "cls." + parameter;
    if (!stored.contents.tensors.contains(name)) return;
    head[parameter] = name;
  }
  stored.modules["link_head"] = head;
  stored.task.kind = "trace";
  stored.task.head = models::Head::kLink;
  stored.task.architecture = single ? "cross" : stored.modules.contains("text_encoder") ? "twin" : "siamese";
  stored.task.pooling = single ? "cls" : "mean";
  stored.task.adds_similarity = false;
}

}  // namespace

Json bert_options_from(const Json& config, const fs::path& source) {
  const auto refuse = [&](const std::string& feature) {
    throw InputError("{}: {} is not supported; Cognate reads stock BERT and RoBERTa encoders",
                     printable(source.string()), printable(feature));
  };
  const Json classes = value_or(config, "architectures", Json::array());
  const std::string named = classes.empty() ? "" : classes.at(0).get<std::string>();
  const auto type = value_or<std::string>(config, "model_type",
                                          named.starts_with("Roberta") ? "roberta"
                                          : named.starts_with("Bert")  ? "bert"
                                                                       : "unnamed");
  if (type != "bert" && type != "roberta")
    refuse("the architecture " + type + (named.empty() ? "" : " (" + named + ")"));
  if (const auto kind = value_or<std::string>(config, "position_embedding_type", "absolute"); kind != "absolute") {
    refuse("position_embedding_type " + kind);
  }
  for (const char* key : {"auto_map", "quantization_config", "pruned_heads"}) {
    if (!config.value(key, Json()).empty()) refuse(key);
  }

  // What transformers takes where a key is missing.
  Json options{{"kind", "bert"},       {"width", 768},      {"layers", 12},     {"heads", 12},
               {"feed_forward", 3072}, {"norm_eps", 1e-12}, {"positions", 512}, {"token_types", 2}};
  for (const auto& [ours, theirs] : kBertKeys) {
    if (!config.value(theirs, Json()).is_null()) options[ours] = config[theirs];
  }
  const auto activation = options.value("activation", "gelu");
  if (activation == "gelu_pytorch_tanh" || activation == "gelu_fast") {
    options["activation"] = "gelu_new";
  } else if (activation != "gelu" && activation != "gelu_new" && activation != "relu") {
    refuse("the activation " + activation);
  }
  if (type == "roberta") options["position_padding_id"] = value_or<int64_t>(config, "pad_token_id", 1);
  return options;
}

Json bert_config_from(const models::Description& description) {
  const Json options = describe(description)["model"];
  const tokenize::Roles& roles = description.tokenizer.roles();
  const bool roberta = description.options.position_padding_id >= 0;
  Json config{{"model_type", roberta ? "roberta" : "bert"},
              {"architectures", Json::array({roberta ? "RobertaModel" : "BertModel"})},
              {"vocab_size", description.embedding_rows()},
              {"pad_token_id", roberta ? description.options.position_padding_id : std::max(roles.pad, 0)},
              {"attention_probs_dropout_prob", options["dropout"]}};
  for (const auto& [ours, theirs] : kBertKeys) config[theirs] = options[ours];
  return config;
}

bool find_bert_modules(StoredModel& stored) {
  const std::vector<std::string> prefixes = find_prefixes(stored.contents, "embeddings.word_embeddings.weight");
  if (prefixes.empty()) return false;
  const auto ending_with = [&](std::string_view end) {
    return std::ranges::find_if(prefixes, [&](const std::string& prefix) { return prefix.ends_with(end); });
  };
  const auto code = ending_with("cbert.");
  const std::string& prefix = code != prefixes.end() ? *code : prefixes[0];
  add_bert_encoder(stored, models::Model::kMainModule, prefix);
  if (const auto text = ending_with("nbert."); text != prefixes.end()) add_bert_encoder(stored, "text_encoder", *text);
  for (const std::string_view body : {"roberta.", "bert."}) {
    if (prefix.ends_with(body)) add_bert_head(stored, prefix.substr(0, prefix.size() - body.size()));
  }
  stored.type = code != prefixes.end() || prefix == "bert.roberta." ? "tracebert"
                : prefix.starts_with("encoder.")                    ? "codexglue"
                                                                    : "huggingface";
  if (stored.type == "tracebert") add_link_head(stored, /*single=*/code == prefixes.end());
  return true;
}

Json infer_bert_options(const StoredModel& stored) {
  constexpr int64_t kHeadWidth = 64;
  const int64_t width = stored.shape_of("embeddings.word_embeddings.weight", 2)[1];
  const int64_t positions = stored.shape_of("embeddings.position_embeddings.weight", 2)[0];
  if (width % kHeadWidth != 0) {
    throw InputError(
        "{} does not say how many attention heads it has; put the config.json of the model that it was "
        "trained from beside it, or give that model's folder as the tokenizer",
        printable(stored.path));
  }
  int64_t layers = 0;
  while (stored.modules.at(models::Model::kMainModule)
             .contains(fmt::format("encoder.layer.{}.output.dense.bias", layers))) {
    ++layers;
  }
  const int64_t token_types = stored.shape_of("embeddings.token_type_embeddings.weight", 2)[0];
  const bool roberta = positions % kHeadWidth == 2 || token_types == 1;
  spdlog::warn("{} has no config.json beside it or its tokenizer, so it is taken as a stock {} with {} attention heads",
               printable(stored.path), roberta ? "RoBERTa" : "BERT", width / kHeadWidth);
  return {{"kind", "bert"},
          {"width", width},
          {"layers", layers},
          {"heads", width / kHeadWidth},
          {"feed_forward", stored.shape_of("encoder.layer.0.intermediate.dense.weight", 2)[0]},
          {"norm_eps", roberta ? 1e-5 : 1e-12},
          {"positions", positions},
          {"token_types", token_types},
          {"position_padding_id", roberta ? 1 : -1}};
}

}  // namespace cognate::formats
