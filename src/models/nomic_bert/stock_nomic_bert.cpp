// NomicBERT in the files of Nomic, of transformers, of PEFT and of llama.cpp.

#include <ATen/ATen.h>
#include <spdlog/spdlog.h>

#include <array>

#include "models/model.h"
#include "models/nomic_bert/nomic_bert.h"
#include "models/stock/stock_config.h"

namespace cognate::models {
namespace {

std::vector<ConfigKey> nomic_keys() {
  return usual_keys_and({{"dropout", "hidden_dropout_prob"},
                         {"activation", "hidden_act"},
                         {"norm_eps", "layer_norm_eps"},
                         {"token_types", "type_vocab_size"}});
}

/// Nomic's own config has GPT-2's names, and switches for much that its text models do not use.
void read_nomics_own_keys(const Json& config, const fs::path& source, ConfigReader& reader) {
  constexpr auto kKeys = std::to_array<ConfigKey>({{"width", "n_embd"},
                                                   {"layers", "n_layer"},
                                                   {"heads", "n_head"},
                                                   {"feed_forward", "n_inner"},
                                                   {"positions", "n_positions"},
                                                   {"dropout", "resid_pdrop"},
                                                   {"norm_eps", "layer_norm_epsilon"},
                                                   {"rope_theta", "rotary_emb_base"}});
  reader.take(kKeys);
  for (const char* key :
       {"prenorm", "parallel_block", "causal", "use_rms_norm", "rotary_emb_interleaved", "qkv_proj_bias",
        "mlp_fc1_bias", "mlp_fc2_bias", "norm_mlp", "scale_attn_by_inverse_layer_idx"})
    reader.allow_only(key, false);
  reader.allow_only("rotary_emb_fraction", 1);
  reader.allow_only("rotary_emb_scale_base");
  reader.allow_only("moe_every_n_layers", 0);
  if (config.value("activation_function", Json()) == "geglu") {
    reader.options["activation"] = "gelu";
  } else {
    reader.allow_only("activation_function", "swiglu");
  }
  if (config.value("rotary_scaling_factor", Json()).is_null()) return;
  reader.options["positions"] = value_or<int64_t>(config, "max_trained_positions", 2048);
  spdlog::warn("{}: rotary_scaling_factor is not supported, so inputs are cut at {} tokens, where it would begin",
               printable(source.string()), reader.options["positions"].dump());
}

/// Its `auto_map` names the code that this family stands in for.
Json nomic_options_from(const Json& config, std::string_view /*model_type*/, const fs::path& source) {
  ConfigReader reader(
      config, source,
      {{"kind", "nomic_bert"}, {"width", 768}, {"layers", 12}, {"heads", 12}, {"positions", 2048}, {"dropout", 0}});
  if (!config.contains("n_inner")) reader.options["feed_forward"] = 3072;
  reader.take(nomic_keys());
  read_nomics_own_keys(config, source, reader);
  reader.take(std::to_array<ConfigKey>({{"rope_theta", "rope_theta"}}));
  for (const char* key : {"rope_scaling", "rope_parameters"}) {
    const Json angles = value_or(config, key, Json::object());
    reader.take_theta(angles, "rope_theta");
    if (angles.contains("factor"))
      reader.options["positions"] = value_or<int64_t>(config, "max_position_embeddings", 2048);
  }
  return reader.options;
}

Json nomic_config_from(const Description& description) {
  Json config = write_config(description, nomic_keys(), "NomicBertModel");
  config["pad_token_id"] = std::max(description.tokenizer.roles().pad, 0);
  config["attention_probs_dropout_prob"] = description.options.dropout;
  config["rope_parameters"] = {{"rope_type", "default"},
                               {"rope_theta", *description.options.own.get<RotaryOptions>().rope_theta}};
  return config;
}

bool find_nomic_modules(StoredWeights& stored) {
  return find_encoder(stored, kNomicEmbedding, {"embeddings.", "emb_ln.", "encoder."}).has_value();
}

/// Transformers renames the layers as it loads them, and has one each for the queries, the keys and the values.
nn::NamedTensors nomic_adapters_for_peft(const nn::NamedTensor& adapter) {
  const Renames renames{{"encoder.layers", "layers"},
                        {"attn.out_proj", "self_attn.o_proj"},
                        {"fc11", "up_proj"},
                        {"fc12", "gate_proj"},
                        {"fc2", "down_proj"}};
  const std::string name = renamed(adapter.name, renames);
  if (name.find("attn.Wqkv") == std::string::npos) return {{name, adapter.tensor}};
  nn::NamedTensors three;
  for (const std::string part : {"q", "k", "v"}) {
    three.push_back({renamed(name, {{"attn.Wqkv", "self_attn." + part + "_proj"}}),
                     name.ends_with(nn::kAdapterIn) ? adapter.tensor : adapter.tensor.chunk(3)[three.size()]});
  }
  return three;
}

GgufForm nomic_in_gguf(const ModelOptions& options) {
  const auto& stock = options.own.get<StockOptions>();
  return {.architecture = "nomic-bert",
          .keys = {{"attention.layer_norm_epsilon", *stock.norm_eps},
                   {"attention.causal", false},
                   {"rope.freq_base", *options.own.get<RotaryOptions>().rope_theta}},
          .names = {{"embeddings.word_embeddings.", "token_embd."},
                    {"embeddings.token_type_embeddings.", "token_types."},
                    {"emb_ln.", "token_embd_norm."},
                    {"encoder.layers.", "blk."},
                    {"attn.Wqkv", "attn_qkv"},
                    {"attn.out_proj", "attn_output"},
                    {"mlp.fc11", "ffn_up"},
                    {"mlp.fc12", "ffn_gate"},
                    {"mlp.fc2", "ffn_down"},
                    {"norm1", "attn_output_norm"},
                    {"norm2", "layer_output_norm"}},
          .unsupported = stock.activation == "silu" ? "" : "the activation " + stock.activation};
}

}  // namespace

const StockModel& stock_nomic_bert() {
  static const StockModel stock{
      .model_types = {"nomic_bert"},
      .title = "NomicBERT",
      .options_from_config = nomic_options_from,
      .find_modules = find_nomic_modules,
      .config_from = nomic_config_from,
      .adapters_for_peft = nomic_adapters_for_peft,
      .gguf = nomic_in_gguf,
  };
  return stock;
}

}  // namespace cognate::models
