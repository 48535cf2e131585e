#pragma once

// The ways in which a sequence's states become one vector. The table in pooling.cpp lists them, and the choices of
// `model.pooling` and `--pool` come from it.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "nn/layers/layer.h"

namespace cognate::nn {

struct Pooling {
  /// What computes it in an export for Hugging Face.
  enum class InHuggingFace : uint8_t {
    kNothing,               // that export is refused
    kSentenceTransformers,  // its Pooling module, which has a mode of the same name; and modeling_base.py
    kModelingFile,          // only modeling_base.py, so a stock model cannot have it
  };

  std::string_view name;
  /// What it gives, for the help of `model.pooling`.
  std::string_view help;
  /// [sequences, width]. Tokens with `unattended_id` are those that attention leaves out; -1 is none.
  at::Tensor (*forward)(const States& states, const Sequences& input, int64_t unattended_id);
  OnnxValue (*onnx)(OnnxBuilder& graph, const OnnxStates& states);
  InHuggingFace in_hugging_face = InHuggingFace::kNothing;
  /// Its vector is as wide as the final states, which only recurrent layers have; otherwise as a token's state.
  bool uses_final_states = false;
  bool skips_unattended = false;
};

std::span<const Pooling> all_poolings();
std::vector<std::string> pooling_names();
/// Null if there is none.
const Pooling* find_pooling(std::string_view name);

}  // namespace cognate::nn
