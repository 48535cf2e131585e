#pragma once

#include <string>

#include "models/stock/rotary.h"

namespace cognate::models {

struct ModernBertOptions {
  std::string layer_pattern = "gww";
  int64_t window = 64;
  double window_rope_theta = 10'000;
  bool norm_bias = false;

  static void declare(ModelOptions& options, Section section);
  bool has_window(int64_t layer) const { return layer_pattern[layer % layer_pattern.size()] == 'w'; }
};

constexpr std::string_view kModernBertEmbedding = "embeddings.tok_embeddings.weight";

const StockModel& stock_modernbert();

}  // namespace cognate::models
