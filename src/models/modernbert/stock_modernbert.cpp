// ModernBERT in the files of transformers and of llama.cpp.

#include <algorithm>

#include "models/model.h"
#include "models/modernbert/modernbert.h"
#include "models/stock/stock_config.h"

namespace cognate::models {
namespace {

constexpr const char* kGlobalLayer = "full_attention";
constexpr const char* kWindowLayer = "sliding_attention";

std::vector<ConfigKey> modernbert_keys() {
  return usual_keys_and({{"dropout", "attention_dropout"},
                         {"activation", "hidden_activation"},
                         {"norm_eps", "norm_eps"},
                         {"norm_bias", "norm_bias"},
                         {"attention_bias", "attention_bias"},
                         {"feed_forward_bias", "mlp_bias"},
                         {"rope_theta", "global_rope_theta"},
                         {"window_rope_theta", "local_rope_theta"}});
}

/// The distance between the layers that attend to all tokens, if it is regular and they start with the first.
std::optional<int64_t> global_period(const ModernBertOptions& own, int64_t layers) {
  int64_t period = 1;
  while (period < layers && own.has_window(period)) ++period;
  for (int64_t i = 0; i < layers; ++i) {
    if (own.has_window(i) == (i % period == 0)) return std::nullopt;
  }
  return period;
}

std::string read_layer_pattern(const Json& config, const ConfigReader& reader) {
  constexpr int64_t kLongestPeriod = 256;
  ModernBertOptions own{.layer_pattern = ""};
  for (const std::string& type : value_or(config, "layer_types", std::vector<std::string>())) {
    if (type != kGlobalLayer && type != kWindowLayer) reader.refuse("the layer type " + type);
    own.layer_pattern += type == kGlobalLayer ? 'g' : 'w';
  }
  const std::optional<int64_t> period = own.layer_pattern.empty()
                                            ? value_or<int64_t>(config, "global_attn_every_n_layers", 3)
                                            : global_period(own, std::ssize(own.layer_pattern));
  if (period && *period < 1) reader.refuse("global_attn_every_n_layers below 1");
  return period ? "g" + std::string(std::min(*period, kLongestPeriod) - 1, 'w') : own.layer_pattern;
}

Json modernbert_options_from(const Json& config, std::string_view /*model_type*/, const fs::path& source) {
  ConfigReader reader(config, source,
                      {{"kind", "modernbert"},
                       {"width", 768},
                       {"layers", 22},
                       {"heads", 12},
                       {"feed_forward", 1152},
                       {"positions", 8192},
                       {"dropout", 0}});
  reader.allow_only("auto_map");
  reader.allow_only("is_causal", false);
  reader.take(modernbert_keys());
  const Json angles = value_or(config, "rope_parameters", Json::object());
  for (const auto& [type, ours] : {std::pair{kGlobalLayer, "rope_theta"}, {kWindowLayer, "window_rope_theta"}}) {
    reader.take_theta(angles.value(type, Json()), ours);
    reader.take_theta(config.value("rope_scaling", Json()), ours);
  }
  reader.options["window"] = value_or<int64_t>(config, "local_attention", 128) / 2;
  reader.options["layer_pattern"] = read_layer_pattern(config, reader);
  return reader.options;
}

/// Transformers 4 reads the period and the two bases, and 5 the lists.
Json modernbert_config_from(const Description& description) {
  const auto& own = description.options.own.get<ModernBertOptions>();
  const int64_t layers = *description.options.layers;
  Json config = write_config(description, modernbert_keys(), "ModernBertModel");
  config["cls_token_id"] = config["bos_token_id"];
  config["sep_token_id"] = config["eos_token_id"];
  config["local_attention"] = 2 * own.window;
  if (const auto period = global_period(own, layers)) config["global_attn_every_n_layers"] = *period;
  for (int64_t i = 0; i < layers; ++i) config["layer_types"].push_back(own.has_window(i) ? kWindowLayer : kGlobalLayer);
  return config;
}

bool find_modernbert_modules(StoredWeights& stored) {
  if (!find_encoder(stored, kModernBertEmbedding, {"embeddings.", "layers.", "final_norm."})) return false;
  const StoredWeights::Names head{
      {"0.weight", "head.dense.weight"}, {"2.weight", "head.norm.weight"}, {"bias", "decoder.bias"}};
  const auto is_stored = [&](const auto& entry) { return stored.contents.tensors.contains(entry.second); };
  if (std::ranges::all_of(head, is_stored) && !stored.has_tensors("head.dense.bias") &&
      !stored.has_tensors("head.norm.bias"))
    stored.modules[kMlmModule] = head;
  return true;
}

GgufForm modernbert_in_gguf(const ModelOptions& options) {
  const auto& own = options.own.get<ModernBertOptions>();
  const auto& stock = options.own.get<StockOptions>();
  const std::optional<int64_t> period = global_period(own, *options.layers);
  GgufForm form{.architecture = "modern-bert",
                .keys = {{"attention.layer_norm_epsilon", *stock.norm_eps},
                         {"attention.causal", false},
                         {"attention.sliding_window", 2 * own.window},
                         {"attention.sliding_window_pattern", period.value_or(0)},
                         {"rope.freq_base", *options.own.get<RotaryOptions>().rope_theta},
                         {"rope.freq_base_swa", own.window_rope_theta}},
                .names = {{"embeddings.tok_embeddings.", "token_embd."},
                          {"embeddings.norm.", "token_embd_norm."},
                          {"final_norm.", "output_norm."},
                          {"layers.", "blk."},
                          {"attn.Wqkv", "attn_qkv"},
                          {"attn.Wo", "attn_output"},
                          {"mlp.Wi", "ffn_up"},
                          {"mlp.Wo", "ffn_down"},
                          {"mlp_norm", "ffn_norm"}}};
  if (!period) form.unsupported = "the layer pattern " + own.layer_pattern;
  if (stock.activation != "gelu") form.unsupported = "the activation " + stock.activation;
  if (own.norm_bias || options.own.get<BiasOptions>().attention_bias ||
      options.own.get<FeedForwardBiasOptions>().feed_forward_bias)
    form.unsupported = "biases";
  return form;
}

}  // namespace

const StockModel& stock_modernbert() {
  static const StockModel stock{
      .model_types = {"modernbert"},
      .title = "ModernBERT",
      .options_from_config = modernbert_options_from,
      .find_modules = find_modernbert_modules,
      .config_from = modernbert_config_from,
      .gguf = modernbert_in_gguf,
  };
  return stock;
}

}  // namespace cognate::models
