#pragma once

// The keys of the families that transformers has as stock models.

#include <optional>
#include <string>
#include <vector>

#include "models/model_options.h"
#include "nn/layers/dense.h"

namespace cognate::models {

struct StockOptions {
  std::string activation = "auto";
  std::optional<double> norm_eps;
  std::optional<int64_t> positions;
  std::vector<std::string> dense;

  static void declare(ModelOptions& options, Section section);
  /// Replaces each `auto` by the family's own value.
  void resolve(const char* usual_activation, double usual_eps, int64_t usual_positions);
  std::vector<nn::Dense::Shape> dense_shapes() const;
};

struct TokenTypeOptions {
  int64_t token_types = 2;

  static void declare(ModelOptions& options, Section section);
};

/// Of an input: a token and two markers.
constexpr int64_t kFewestPositions = 3;
/// How the names of the parameters of `dense` start, in an encoder.
constexpr std::string_view kDenseLayers = "dense.";

}  // namespace cognate::models
