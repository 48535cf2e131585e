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
  std::string_view name;
  /// What it gives, for the help of `model.pooling`.
  std::string_view help;
  /// From packed states, [tokens, width], to [sequences, width]. Tokens with `unattended_id` are those that attention
  /// leaves out; -1 is none.
  at::Tensor (*forward)(const States& states, const Sequences& input, int64_t unattended_id);
  /// The same from padded states, [sequences, tokens, width].
  OnnxValue (*onnx)(OnnxBuilder& graph, const OnnxStates& states);
  /// Whether modeling_base.py computes it. If not, an export for Hugging Face is refused.
  bool in_modeling_file = false;
  /// Its flag in the Pooling module of sentence-transformers, if that has the same mode. A stock model needs this.
  std::string_view sentence_key{};
  /// Its vector is as wide as the final states, which only recurrent layers have; otherwise as a token's state.
  bool uses_final_states = false;
  bool skips_unattended = false;
  /// If its vector is one token's state: the place of that token in each sequence.
  at::Tensor (*only_tokens)(const Sequences& input) = nullptr;
  bool only_first_token = false;
};

std::span<const Pooling> all_poolings();
std::vector<std::string> pooling_names();
/// Null if there is none.
const Pooling* find_pooling(std::string_view name);

}  // namespace cognate::nn
