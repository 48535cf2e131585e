// LlamaModel, Qwen2Model and Qwen3Model of transformers, under their parameter names.

#include "models/llama/llama.h"

#include <spdlog/fmt/fmt.h>

namespace cognate::models {
namespace {

/// Qwen2 always has biases for the queries, keys and values, and Qwen3 has a norm for each head.
nn::RotaryAttention llama_attention(const BlockMaker& make, const std::string& name) {
  const auto& own = make.options.own.get<LlamaOptions>();
  const bool on_output = make.options.own.get<BiasOptions>().attention_bias;
  const bool on_projections = on_output || make.options.kind == "qwen2";
  const int64_t queries = make.heads * *own.head_width;
  const int64_t keys = *own.key_heads * *own.head_width;
  nn::RotaryAttention attention{.projections = {make.linear(name + "q_proj", make.width, queries, on_projections),
                                                make.linear(name + "k_proj", make.width, keys, on_projections),
                                                make.linear(name + "v_proj", make.width, keys, on_projections)},
                                .output = make.linear(name + "o_proj", queries, make.width, on_output),
                                .heads = make.heads,
                                .theta = make.theta,
                                .reach = {.causal = own.causal}};
  if (make.options.kind == "qwen3")
    attention.head_norms = {make.rms_norm(name + "q_norm", *own.head_width),
                            make.rms_norm(name + "k_norm", *own.head_width)};
  return attention;
}

Body build_llama(nn::Module& module, const ModelOptions& options, const at::Tensor& tokens) {
  const BlockMaker make{module, options};
  const bool has_bias = options.own.get<FeedForwardBiasOptions>().feed_forward_bias;
  Body body{std::make_unique<nn::TokenEmbedding>(tokens)};
  for (int64_t i = 0; i < *options.layers; ++i) {
    const std::string name = fmt::format("layers.{}.", i);
    body.layers.push_back(std::make_unique<nn::GatedLayer>(nn::GatedLayer::Blocks{
        .attention = llama_attention(make, name + "self_attn."),
        .feed_forward = {.expansions = {make.linear(name + "mlp.gate_proj", make.width, make.inner, has_bias),
                                        make.linear(name + "mlp.up_proj", make.width, make.inner, has_bias)},
                         .contract = make.linear(name + "mlp.down_proj", make.inner, make.width, has_bias),
                         .activation = make.activation},
        .first_norm = make.rms_norm(name + "input_layernorm", make.width),
        .second_norm = make.rms_norm(name + "post_attention_layernorm", make.width),
    }));
  }
  body.final_norm = make.rms_norm("norm", make.width);
  return body;
}

void resolve_llama(ModelOptions& options, int64_t max_length) {
  options.own.get<StockOptions>().resolve("silu", 1e-6, max_length);
  std::optional<double>& theta = options.own.get<RotaryOptions>().rope_theta;
  if (!theta) theta = 10'000;
  auto& own = options.own.get<LlamaOptions>();
  const int64_t heads = options.own.get<AttentionOptions>().heads;
  if (!own.key_heads) own.key_heads = heads;
  if (!own.head_width) own.head_width = options.width / heads;
}

Family decoder_family(std::string_view name) {
  Family family = rotary_family(name, stock_llama());
  family.options.push_back(LlamaOptions::declare);
  family.build = build_llama;
  family.default_pooling = "last";
  family.embedding = kLlamaEmbedding;
  family.resolve = resolve_llama;
  return family;
}

}  // namespace

void LlamaOptions::declare(ModelOptions& options, Section section) {
  constexpr int64_t kWidestHead = 1024;
  auto& own = options.own.get<LlamaOptions>();
  const int64_t& heads = options.own.get<AttentionOptions>().heads;
  section.add("key_heads", &own.key_heads, "Heads of keys and values. Must divide `heads`, which is `auto`.")
      .range(1, kMaxWidth)
      .fixed();
  section.add("head_width", &own.head_width, "Must be even. `auto` is the width over `heads`.")
      .range(2, kWidestHead)
      .fixed();
  section.add("causal", &own.causal, "A token attends only to itself and to those before it.").fixed();
  section.check({"key_heads", "heads"}, [&own, &heads]() -> std::string {
    if (heads % own.key_heads.value_or(1) == 0) return "";
    return fmt::format("model.key_heads is {}, which does not divide model.heads ({}); try 1", *own.key_heads, heads);
  });
  section.check({"head_width", "heads", "width"}, [&own, &heads, &options]() -> std::string {
    const int64_t each = own.head_width.value_or(options.width / heads);
    if (each % 2 == 0) return "";
    return fmt::format("model.head_width is {}, but rotary positions need an even number; try {}", each, each + 1);
  });
}

Family llama_family() {
  Family family = decoder_family("llama");
  family.options.insert(family.options.end(), {BiasOptions::declare, FeedForwardBiasOptions::declare});
  return family;
}

Family qwen2_family() { return decoder_family("qwen2"); }

Family qwen3_family() {
  Family family = decoder_family("qwen3");
  family.options.push_back(BiasOptions::declare);
  return family;
}

}  // namespace cognate::models
