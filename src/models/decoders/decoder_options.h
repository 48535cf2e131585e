#pragma once

#include <optional>
#include <string>

#include "models/model_options.h"

namespace cognate::models {

/// The config's `decoder` section.
struct DecoderOptions {
  std::string kind = "transformer";
  std::optional<int64_t> layers;
  std::optional<int64_t> heads;
  std::optional<int64_t> feed_forward;
  std::optional<int64_t> max_length;
  int64_t beam = 5;

  void declare(Section section);
  /// Replaces each `auto`. `encoder` is resolved.
  void resolve(const ModelOptions& encoder, int64_t usual_length);
  /// What is wrong with it beside that encoder, as a sentence that starts with a key; or nothing.
  std::string misfit(const ModelOptions& encoder) const;
  bool has_shape_of(const DecoderOptions& other) const;
};

}  // namespace cognate::models
