// Llama and the Qwens in the files of transformers and of llama.cpp.

#include <ATen/ATen.h>

#include <algorithm>

#include "models/llama/llama.h"
#include "models/model.h"
#include "models/stock/stock_config.h"

namespace cognate::models {
namespace {

std::vector<ConfigKey> llama_keys(std::string_view kind) {
  std::vector<ConfigKey> keys = usual_keys_and({{"dropout", "attention_dropout"},
                                                {"activation", "hidden_act"},
                                                {"norm_eps", "rms_norm_eps"},
                                                {"key_heads", "num_key_value_heads"},
                                                {"head_width", "head_dim"},
                                                {"rope_theta", "rope_theta"},
                                                {"causal", "is_causal"}});
  if (kind != "qwen2") keys.push_back({"attention_bias", "attention_bias"});
  if (kind == "llama") keys.push_back({"feed_forward_bias", "mlp_bias"});
  return keys;
}

Json llama_options_from(const Json& config, std::string_view kind, const fs::path& source) {
  const bool qwen = kind != "llama";
  ConfigReader reader(config, source,
                      {{"kind", kind},
                       {"width", 4096},
                       {"layers", 32},
                       {"heads", 32},
                       {"feed_forward", qwen ? 22016 : 11008},
                       {"positions", qwen ? 32768 : 2048},
                       {"dropout", 0}});
  if (kind == "qwen3") reader.options["head_width"] = 128;
  reader.allow_only("auto_map");
  reader.allow_only("partial_rotary_factor", 1);
  reader.allow_only("rope_interleaved", false);
  reader.allow_only("use_sliding_window", false);
  for (const std::string& type : value_or(config, "layer_types", std::vector<std::string>())) {
    if (type != "full_attention") reader.refuse("the layer type " + type);
  }
  reader.take(llama_keys(kind));
  for (const char* key : {"rope_scaling", "rope_parameters"})
    reader.take_theta(config.value(key, Json()), "rope_theta");
  if (value_or(config, "use_bidirectional_attention", false)) reader.options["causal"] = false;
  // As sentence-transformers chooses, for a folder that names no pooling.
  const auto classes = value_or(config, "architectures", std::vector<std::string>());
  if (!classes.empty() && classes[0].ends_with("ForCausalLM") && reader.options.value("causal", true))
    reader.options["pooling"] = "last";
  return reader.options;
}

/// Transformers gives a qwen2 Qwen's own way to tokenize, whatever its files say. One with another tokenizer is
/// therefore written as a llama with biases, which computes the same.
bool passes_for_llama(const Description& description) {
  constexpr std::string_view kInQwensPattern = R"(\\p{L}+|\\p{N}| ?)";
  return description.options.kind == "qwen2" &&
         description.tokenizer.serialized().find(kInQwensPattern) == std::string::npos;
}

nn::NamedTensors output_biases(const Description& description, const at::Tensor& like) {
  nn::NamedTensors zeros;
  for (int64_t i = 0; passes_for_llama(description) && i < *description.options.layers; ++i)
    zeros.push_back(
        {fmt::format("layers.{}.self_attn.o_proj.bias", i), at::zeros({description.options.width}, like.options())});
  return zeros;
}

Json llama_config_from(const Description& description) {
  const std::string kind = passes_for_llama(description) ? "llama" : description.options.kind;
  Json config = write_config(description, llama_keys(kind),
                             kind == "llama"   ? "LlamaModel"
                             : kind == "qwen2" ? "Qwen2Model"
                                               : "Qwen3Model");
  if (passes_for_llama(description)) config.update({{"model_type", kind}, {"attention_bias", true}});
  config["use_cache"] = false;
  if (description.options.own.get<LlamaOptions>().causal) {
    config.erase("is_causal");
  } else {
    config["use_bidirectional_attention"] = true;  // for text-embeddings-inference
  }
  return config;
}

bool find_llama_modules(StoredWeights& stored) {
  return find_encoder(stored, kLlamaEmbedding, {"embed_tokens.", "layers.", "norm."}).has_value();
}

GgufForm llama_in_gguf(const ModelOptions& options) {
  const auto& own = options.own.get<LlamaOptions>();
  const auto& stock = options.own.get<StockOptions>();
  const int64_t head_width = *own.head_width;
  GgufForm form{.architecture = options.kind,
                .keys = {{"attention.layer_norm_rms_epsilon", *stock.norm_eps},
                         {"attention.causal", own.causal},
                         {"attention.head_count_kv", *own.key_heads},
                         {"attention.key_length", head_width},
                         {"attention.value_length", head_width},
                         {"rope.dimension_count", head_width},
                         {"rope.freq_base", *options.own.get<RotaryOptions>().rope_theta}},
                .names = {{"embed_tokens.", "token_embd."},
                          {"norm.", "output_norm."},
                          {"layers.", "blk."},
                          {"input_layernorm", "attn_norm"},
                          {"post_attention_layernorm", "ffn_norm"},
                          {"self_attn.q_proj", "attn_q"},
                          {"self_attn.k_proj", "attn_k"},
                          {"self_attn.v_proj", "attn_v"},
                          {"self_attn.o_proj", "attn_output"},
                          {"self_attn.q_norm", "attn_q_norm"},
                          {"self_attn.k_norm", "attn_k_norm"},
                          {"mlp.gate_proj", "ffn_gate"},
                          {"mlp.up_proj", "ffn_up"},
                          {"mlp.down_proj", "ffn_down"}}};
  if (stock.activation != "silu") form.unsupported = "the activation " + stock.activation;
  if (options.kind == "qwen3" && options.own.get<BiasOptions>().attention_bias) form.unsupported = "biases";
  if (options.kind == "qwen2" && head_width * options.own.get<AttentionOptions>().heads != options.width)
    form.unsupported = "a head width of its own";
  if (options.kind != "llama") return form;
  // Its Llama turns neighbouring channels with each other.
  form.rearrange = [head_width](const std::string& name, const at::Tensor& weight) {
    const bool is_turned = name.find("attn_q.") != std::string::npos || name.find("attn_k.") != std::string::npos;
    return is_turned ? weight.unflatten(0, {-1, 2, head_width / 2}).transpose(1, 2).flatten(0, 2) : weight;
  };
  return form;
}

}  // namespace

const StockModel& stock_llama() {
  static const StockModel stock{
      .model_types = {"llama", "qwen2", "qwen3"},
      .title = "Llama, Qwen2, Qwen3",
      .options_from_config = llama_options_from,
      .find_modules = find_llama_modules,
      .config_from = llama_config_from,
      .missing_weights = output_biases,
      .gguf = llama_in_gguf,
  };
  return stock;
}

}  // namespace cognate::models
