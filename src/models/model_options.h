#pragma once

#include <optional>
#include <string>

#include "base/options.h"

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

  void declare(Section section);
  /// Replaces each `auto` by its value for this kind and width. Encoders take resolved options.
  void resolve();
};

}  // namespace cognate::models
