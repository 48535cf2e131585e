#pragma once

// What the families with rotary positions share.

#include <optional>
#include <string>

#include "models/stock/stock_options.h"
#include "nn/layers/gated_layer.h"

namespace cognate::models {

struct RotaryOptions {
  std::optional<double> rope_theta;

  static void declare(ModelOptions& options, Section section);
};

struct BiasOptions {
  bool attention_bias = false;

  static void declare(ModelOptions& options, Section section);
};

struct FeedForwardBiasOptions {
  bool feed_forward_bias = false;

  static void declare(ModelOptions& options, Section section);
};

/// For a family whose heads are as wide as the width over their number.
void require_even_heads(ModelOptions& options, Section section);

/// A family with all that the rotary ones have in common.
Family rotary_family(std::string_view name, const StockModel& stock);

/// Adds blocks to a module, as the options say.
struct BlockMaker {
  nn::Linear linear(const std::string& name, int64_t inputs, int64_t outputs, bool has_bias = false) const {
    return nn::Linear::add_to(module, name, inputs, outputs, nn::Init::normal(*options.embedding_std), has_bias);
  }
  nn::LayerNorm layer_norm(const std::string& name, bool has_bias) const;
  nn::LayerNorm rms_norm(const std::string& name, int64_t size) const;

  nn::Module& module;
  const ModelOptions& options;
  int64_t width = options.width;
  int64_t heads = options.own.get<AttentionOptions>().heads;
  int64_t inner = *options.own.get<AttentionOptions>().feed_forward;
  double theta = *options.own.get<RotaryOptions>().rope_theta;
  nn::Activation activation{options.own.get<StockOptions>().activation};
};

}  // namespace cognate::models
