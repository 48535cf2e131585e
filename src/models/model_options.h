#pragma once

#include <optional>
#include <string>

#include "base/config/own_options.h"
#include "models/family.h"
#include "models/lora_options.h"

namespace cognate::models {

/// The config's `model` section.
struct ModelOptions {
  std::string kind = "transformer";
  int64_t width = 512;
  std::optional<int64_t> layers;
  double dropout = 0.1;
  std::string pooling = "auto";
  int64_t projection = 128;
  std::optional<double> embedding_std;
  /// The keys that only some families have.
  OwnOptions own;
  /// A section of its own, and no part of a model whose adapters are merged.
  LoraOptions lora;

  const Family& family() const { return family_named(kind); }
  InputRules input_rules() const;

  void declare(Section section);
  /// Replaces each `auto`, for inputs of `max_length` tokens. Encoders take resolved options.
  void resolve(int64_t max_length = kUsualLength);

  /// What a stored model that does not state its number of positions is taken to have room for.
  static constexpr int64_t kUsualLength = 512;
};

constexpr int64_t kMaxWidth = 16384;
/// Of a table of tokens or positions.
constexpr int64_t kMaxTableRows = 1 << 20;

/// The keys of the families whose layers are attention and a feed-forward block.
struct AttentionOptions {
  int64_t heads = 8;
  std::optional<int64_t> feed_forward;

  static void declare(ModelOptions& options, Section section);
  int64_t inner_width(int64_t width) const { return feed_forward.value_or(4 * width); }
};

}  // namespace cognate::models
