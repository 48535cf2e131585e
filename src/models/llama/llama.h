#pragma once

// Llama, and the two Qwens, which differ from it only in biases and norms.

#include <optional>

#include "models/stock/rotary.h"

namespace cognate::models {

struct LlamaOptions {
  std::optional<int64_t> key_heads;
  std::optional<int64_t> head_width;
  bool causal = true;

  static void declare(ModelOptions& options, Section section);
};

constexpr std::string_view kLlamaEmbedding = "embed_tokens.weight";

const StockModel& stock_llama();

}  // namespace cognate::models
