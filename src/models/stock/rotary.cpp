#include "models/stock/rotary.h"

#include <spdlog/fmt/fmt.h>

namespace cognate::models {
namespace {

InputRules rotary_input_rules(const ModelOptions& options) {
  return {.longest = options.own.get<StockOptions>().positions.value_or(INT64_MAX)};
}

}  // namespace

void RotaryOptions::declare(ModelOptions& options, Section section) {
  section
      .add("rope_theta", &options.own.get<RotaryOptions>().rope_theta,
           "The base of the rotary angles. `auto` is 160,000 for ModernBERT, 1,000 for NomicBERT, and else 10,000.")
      .range(1, 1e12)
      .fixed();
}

void BiasOptions::declare(ModelOptions& options, Section section) {
  section
      .add("attention_bias", &options.own.get<BiasOptions>().attention_bias, "Attention's linear layers have biases.")
      .fixed();
}

void FeedForwardBiasOptions::declare(ModelOptions& options, Section section) {
  section
      .add("feed_forward_bias", &options.own.get<FeedForwardBiasOptions>().feed_forward_bias,
           "The feed-forward block's linear layers have biases.")
      .fixed();
}

void require_even_heads(ModelOptions& options, Section section) {
  section.check({"heads", "width"}, [&options]() -> std::string {
    const int64_t heads = options.own.get<AttentionOptions>().heads;
    if (options.width % (2 * heads) == 0) return "";
    return fmt::format(
        "model.heads is {}, but rotary positions need heads of an even width; make model.width a multiple of {}", heads,
        2 * heads);
  });
}

Family rotary_family(std::string_view name, const StockModel& stock) {
  return {
      .name = name,
      .options = {AttentionOptions::declare, StockOptions::declare, RotaryOptions::declare},
      .default_layers = 12,
      .default_std = 0.02,
      .micro_batch_tokens = 704,  // a token keeps about twice as much as in BERT
      .has_sinusoids = false,
      .has_text_models = true,
      .input_rules = rotary_input_rules,
      .foreign = {.stock = &stock},
  };
}

nn::LayerNorm BlockMaker::layer_norm(const std::string& name, bool has_bias) const {
  const double eps = *options.own.get<StockOptions>().norm_eps;
  return has_bias ? nn::LayerNorm::add_to(module, name, width, eps)
                  : nn::LayerNorm::add_unbiased(module, name, width, eps, /*centres=*/true);
}

nn::LayerNorm BlockMaker::rms_norm(const std::string& name, int64_t size) const {
  return nn::LayerNorm::add_unbiased(module, name, size, *options.own.get<StockOptions>().norm_eps, /*centres=*/false);
}

}  // namespace cognate::models
