#include "formats/sentence_folder.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include "nn/pooling.h"

namespace cognate::formats {
namespace {

/// Whether a key of the Transformer module is read elsewhere, changes no result, or has its default.
bool is_covered(const std::string& key, const Json& value) {
  static const Json defaults{
      {"transformer_task", "feature-extraction"},
      {"module_output_name", "token_embeddings"},
      {"modality_config", {{"text", {{"method", "forward"}, {"method_output_name", "last_hidden_state"}}}}},
      {"config_args", {{"repeat_pooled", true}}}};
  if (key == "max_seq_length" || key == "do_lower_case" || key == "unpad_inputs" || value.empty()) return true;
  return defaults.contains(key) && defaults[key] == value;
}

class SentenceReader {
 public:
  explicit SentenceReader(const ModelFiles& files) : files_(files) {}

  SentenceFolder read() {
    if (read_json(kModulesFile, [&](const Json& modules) {
          for (const Json& module : modules) read_module(module);
        })) {
      read_json(kSentenceConfigFile, [&](const Json& config) { read_config(config); });
      if (files_.is_unknown(kSentenceConfigFile))
        lose(fmt::format("any {}, which the cache lacked", kSentenceConfigFile));
    } else if (files_.is_unknown(kModulesFile)) {
      spdlog::warn(
          "the cache does not say whether {} has a modules.json, so its pooling is taken as mean; load it once online "
          "to be sure",
          printable(files_.name()));
    }
    const std::string older = found_.within + "sentence_roberta_config.json";
    if (!read_json(found_.within + kTransformerConfigFile, [&](const Json& config) { read_transformer(config); }) &&
        files_.has(kModulesFile) && files_.has(older)) {
      lose(older);
    }
    read_json(found_.within + "tokenizer_config.json", [&](const Json& config) {
      take_length(config, "model_max_length");
      found_.pads_on_left = config.value("padding_side", Json()) == "left";
    });
    return found_;
  }

 private:
  template <typename Use>
  bool read_json(const std::string& name, const Use& use) {
    if (!files_.has(name)) return false;
    with_json_file(files_.folder() / name, use);
    return true;
  }

  void lose(std::string what) { found_.settings.lost.push_back(std::move(what)); }

  void note_unsupported(const std::string& file, const std::string& what, std::string_view remedy) {
    lose(what);
    if (!found_.problem.empty()) return;
    found_.problem = fmt::format("{}: {} is not supported; {}", printable((files_.folder() / file).string()),
                                 printable(what), remedy);
  }

  void read_module(const Json& module) {
    const auto type = module.at("type").get<std::string>();
    std::string within = module.at("path").get<std::string>();
    if (!within.empty()) within += '/';
    if (type.ends_with(".Transformer")) {
      found_.within = within;
    } else if (type.ends_with(".Pooling")) {
      const std::string file = within + "config.json";
      files_.has(file);
      with_json_file(files_.folder() / file, [&](const Json& config) { read_pooling(config, file); });
    } else if (type.ends_with(".Dense")) {
      const std::string file = within + "config.json";
      files_.has(file);
      with_json_file(files_.folder() / file, [&](const Json& config) { read_dense(config, within); });
    } else if (type.ends_with(".Normalize")) {
      found_.settings.normalize = true;
    } else {
      note_unsupported(kModulesFile, "the module " + type, "to use the transformer alone, remove it from this file");
      return;
    }
    if (!type.starts_with("sentence_transformers.")) lose("the code of the module " + type);
  }

  void read_pooling(const Json& config, const std::string& file) {
    found_.settings.normalize = false;  // one that comes before the pooling has no vector to work on
    found_.settings.include_prompt = value_or(config, "include_prompt", true);
    std::vector<std::string> modes;
    for (const Json& mode : config.value("pooling_mode", Json())) modes.push_back(mode.get<std::string>());
    constexpr std::string_view kOlderKey = "pooling_mode_";
    for (const auto& [key, chosen] : config.items()) {
      if (key.starts_with(kOlderKey) && chosen == true) modes.push_back(key.substr(kOlderKey.size()));
    }
    if (modes.empty()) modes.emplace_back("mean");
    std::vector<std::string> known;
    for (const nn::Pooling& pooling : nn::all_poolings()) {
      if (pooling.sentence_key.empty()) continue;
      const std::string& ours = known.emplace_back(pooling.name);
      const std::string_view older = pooling.sentence_key.substr(kOlderKey.size());
      if (modes.size() == 1 && (modes[0] == older || modes[0] + "_tokens" == older || modes[0] == ours)) {
        found_.pooling = ours;
        return;
      }
    }
    note_unsupported(file, "the pooling " + Json(modes).dump(), "use " + list_alternatives(known));
  }

  void read_dense(const Json& config, const std::string& within) {
    const auto refuse = [&](const std::string& what) {
      note_unsupported(within + "config.json", what,
                       "to use the model without this layer, remove it from modules.json");
    };
    const auto activation = value_or<std::string>(config, "activation_function", kTanhClass);
    if (activation != kTanhClass && activation != kIdentityClass) refuse("Dense with the activation " + activation);
    if (value_or(config, "use_residual", false)) refuse("Dense with use_residual");
    for (const char* key : {"module_input_name", "module_output_name"}) {
      if (value_or<std::string>(config, key, "sentence_embedding") != "sentence_embedding")
        refuse(fmt::format("Dense with {}", key));
    }
    if (found_.pooling.empty() || found_.settings.normalize) refuse("Dense before Pooling or after Normalize");
    found_.dense.push_back(
        {within, {config.at("out_features").get<int64_t>(), activation == kTanhClass, value_or(config, "bias", true)}});
  }

  void read_config(const Json& config) {
    if (const auto type = value_or<std::string>(config, "model_type", "SentenceTransformer");
        type != "SentenceTransformer") {
      lose("what made it a " + type);
      return;
    }
    for (const auto& [key, value] : config.get_ref<const Json::object_t&>()) {
      if (key != "__version__" && key != "model_type" && !value.empty()) found_.settings.config[key] = value;
    }
  }

  void read_transformer(const Json& config) {
    take_length(config, "max_seq_length");
    found_.lower_case = value_or(config, "do_lower_case", false);
    for (const auto& [key, value] : config.items()) {
      if (!is_covered(key, value)) lose(fmt::format("{} in {}", key, kTransformerConfigFile));
    }
  }

  /// The first that is stated counts.
  void take_length(const Json& config, const char* key) {
    if (found_.max_length != INT64_MAX) return;
    const double length = value_or(config, key, 0.0);
    if (length >= 3) found_.max_length = static_cast<int64_t>(std::min(length, 1e9));
  }

  const ModelFiles& files_;
  SentenceFolder found_;
};

}  // namespace

SentenceFolder read_sentence_folder(const ModelFiles& files) { return SentenceReader(files).read(); }

SentenceSettings read_settings_beside(const ModelFiles& files, const StoredModel& stored) {
  SentenceFolder found = read_sentence_folder(files);
  std::vector<std::string>& lost = found.settings.lost;
  if (found.pads_on_left) lost.emplace_back(kLeftPadding);
  if (!found.dense.empty()) lost.emplace_back("the module Dense");
  if (!found.pooling.empty() && found.pooling != sentence_pooling(stored.options))
    lost.push_back("the pooling " + found.pooling);
  if (found.lower_case) lost.emplace_back("do_lower_case");
  if (found.max_length != stored.max_length && found.max_length != INT64_MAX) {
    lost.push_back(fmt::format("the maximum length of {}", found.max_length));
  }
  return found.settings;
}

bool pools_itself(const models::ModelOptions& options) {
  const nn::Pooling& pooling = *nn::find_pooling(options.pooling);
  return pooling.sentence_key.empty() || (pooling.skips_unattended && options.input_rules().unattended_id >= 0);
}

std::string sentence_pooling(const models::ModelOptions& options) {
  return pools_itself(options) ? "cls" : options.pooling;
}

}  // namespace cognate::formats
