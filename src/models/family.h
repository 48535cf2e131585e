#pragma once

// What the rest of the program knows of a kind of encoder. Each has a folder, which registry.cpp lists.

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cognate::models {

class Encoder;
struct ModelOptions;

struct Family {
  /// The value of `model.kind`.
  std::string_view name;
  std::unique_ptr<Encoder> (*make)(const ModelOptions& options, int64_t vocab_size) = nullptr;
  /// Its own keys in the config's `model` section.
  std::vector<std::string_view> keys{};
  int64_t default_layers = 0;
  /// Of `model.embedding_std`; 0 for 1 / sqrt(width).
  double default_std = 0;
  /// The name of the token embedding among its parameters.
  std::string_view embedding = "embedding.weight";
  /// The micro-batch size, in tokens, beyond which a CPU gains little speed.
  int64_t micro_batch_tokens = 2048;

  /// It has final states, and no attention. A GPU runs it in cuDNN, which takes 16 bits only as fp16, and reserves
  /// memory for padding.
  bool is_recurrent = false;
  /// It has a table of positions, and no sinusoids.
  bool learns_positions = false;
  /// Its masked-language head is laid out as BERT's, and not as ContraCode's.
  bool has_bert_head = false;
  /// Released models of it were trained on text.
  bool has_text_models = false;
};

const Family& family_named(std::string_view name);
/// Of the families for which `holds`, or of all.
std::vector<std::string> family_names(const std::function<bool(const Family&)>& holds = {});

}  // namespace cognate::models
