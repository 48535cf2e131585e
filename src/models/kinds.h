#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "models/encoder.h"

namespace cognate::models {

/// Each kind has a file of its own, and a line in the table in kinds.cpp.
struct EncoderKind {
  std::string_view name;
  int64_t default_layers;
  bool has_final_states;
  /// The micro-batch size, in tokens, beyond which a CPU gains little speed.
  int64_t micro_batch_tokens;
  /// The name of the token embedding.
  std::string_view embedding;
  std::unique_ptr<Encoder> (*make)(const ModelOptions& options, int64_t vocab_size);
};

std::vector<std::string> encoder_kind_names();
const EncoderKind& encoder_kind(std::string_view name);

}  // namespace cognate::models
