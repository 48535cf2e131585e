#pragma once

#include <optional>
#include <string>

#include "base/config/options.h"
#include "models/family.h"

namespace cognate::models {

struct ModelOptions {
  std::string kind = "transformer";
  int64_t width = 512;
  std::optional<int64_t> layers;
  int64_t heads = 8;
  std::optional<int64_t> feed_forward;
  double dropout = 0.1;
  std::string pooling = "auto";
  int64_t projection = 128;
  std::optional<double> embedding_std;
  int64_t unattended_id = -1;
  std::string activation = "gelu";
  double norm_eps = 1e-12;
  std::optional<int64_t> positions;
  int64_t position_padding_id = -1;
  int64_t token_types = 2;

  const Family& family() const { return family_named(kind); }

  void declare(Section section);
  /// Replaces each `auto` by its value for this kind and width. Encoders take resolved options.
  void resolve();
  /// The most tokens that the position table has room for.
  int64_t longest_input() const;
};

}  // namespace cognate::models
