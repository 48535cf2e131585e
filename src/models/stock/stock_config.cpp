#include "models/stock/stock_config.h"

#include <algorithm>

#include "base/config/options_json.h"
#include "models/model.h"

namespace cognate::models {

std::vector<ConfigKey> usual_keys_and(std::initializer_list<ConfigKey> more) {
  std::vector<ConfigKey> keys{{"width", "hidden_size"},
                              {"layers", "num_hidden_layers"},
                              {"heads", "num_attention_heads"},
                              {"feed_forward", "intermediate_size"},
                              {"embedding_std", "initializer_range"},
                              {"positions", "max_position_embeddings"}};
  keys.insert(keys.end(), more);
  return keys;
}

ConfigReader::ConfigReader(const Json& config, const fs::path& source, Json defaults)
    : options(std::move(defaults)), config_(config), source_(source) {
  for (const char* key : {"quantization_config", "pruned_heads"}) allow_only(key);
}

void ConfigReader::take(std::span<const ConfigKey> keys) {
  for (const auto& [ours, theirs] : keys) {
    if (!config_.value(theirs, Json()).is_null()) options[ours] = config_[theirs];
  }
  const auto activation = options.value("activation", "gelu");
  if (activation == "gelu_pytorch_tanh" || activation == "gelu_fast") {
    options["activation"] = "gelu_new";
  } else if (activation == "swish") {
    options["activation"] = "silu";
  } else if (activation != "gelu" && activation != "gelu_new" && activation != "relu" && activation != "silu") {
    refuse("the activation " + activation);
  }
}

void ConfigReader::allow_only(const char* key, const Json& only) const {
  const Json value = config_.value(key, Json());
  if (!value.empty() && value != only) refuse(value.is_structured() ? key : fmt::format("{} {}", key, value.dump()));
}

void ConfigReader::take_theta(const Json& parameters, const char* ours) {
  if (parameters.empty()) return;
  const auto type = value_or(parameters, "rope_type", value_or<std::string>(parameters, "type", "default"));
  // Dynamic scaling begins only past the last position, where inputs are cut.
  if (type != "default" && type != "dynamic") refuse("the rope_type " + type);
  if (value_or(parameters, "partial_rotary_factor", 1.0) != 1) refuse("partial_rotary_factor");
  if (parameters.contains("rope_theta")) options[ours] = parameters["rope_theta"];
}

void ConfigReader::refuse(const std::string& feature) const {
  throw InputError("{}: {} is not supported; use a model without it", printable(source_.string()), printable(feature));
}

Json write_config(const Description& description, std::span<const ConfigKey> keys, std::string_view class_name) {
  const Json options = options_to_json(description.options);
  const tokenize::Roles& roles = description.tokenizer.roles();
  const auto id_or_null = [](int32_t id) { return id < 0 ? Json() : Json(id); };
  Json config{{"model_type", description.options.kind},
              {"architectures", Json::array({class_name})},
              {"vocab_size", description.embedding_rows()},
              {"pad_token_id", id_or_null(roles.pad)},
              {"bos_token_id", id_or_null(roles.before.empty() ? -1 : roles.before.front())},
              {"eos_token_id", id_or_null(roles.after.empty() ? -1 : roles.after.back())}};
  for (const auto& [ours, theirs] : keys) {
    if (options.contains(ours)) config[theirs] = options[ours];
  }
  return config;
}

std::optional<std::string> find_encoder(StoredWeights& stored, std::string_view embedding,
                                        std::initializer_list<std::string_view> parts) {
  const std::vector<std::string> prefixes = stored.prefixes_of(embedding);
  if (prefixes.empty()) return std::nullopt;
  for (const std::string& name : stored.contents.order) {
    if (!name.starts_with(prefixes[0]) || name.ends_with(".inv_freq") || name.ends_with("_ids")) continue;
    const std::string parameter = name.substr(prefixes[0].size());
    const auto is_in = [&](std::string_view part) { return parameter.starts_with(part); };
    if (std::ranges::any_of(parts, is_in) || is_in(kProjectionHead)) stored.modules[kMainModule][parameter] = name;
  }
  stored.type = "huggingface";
  return prefixes[0];
}

}  // namespace cognate::models
