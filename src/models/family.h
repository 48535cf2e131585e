#pragma once

// What the rest of the program knows of a kind of encoder. Each family has a folder, and one line in registry.cpp.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/config/options.h"
#include "models/foreign_files.h"
#include "nn/layers/embedding.h"
#include "nn/layers/layer.h"

namespace cognate::models {

struct ModelOptions;

/// The blocks that a family puts together. `Encoder` runs them, estimates their memory and writes them as ONNX.
struct Body {
  std::unique_ptr<nn::Embedding> embedding;
  std::vector<std::unique_ptr<nn::Layer>> layers{};
  std::optional<nn::LayerNorm> final_norm{};
};

/// What a model asks of its inputs.
struct InputRules {
  int64_t longest = INT64_MAX;  // tokens
  int64_t unattended_id = -1;   // tokens with this id are never attended to
  int64_t separators = 1;       // end markers between two texts that are read together
};

/// The form of a head that predicts masked tokens. The defaults are ContraCode's.
struct MlmHeadStyle {
  std::string activation = "relu";
  double norm_eps = nn::LayerNorm::kUsualEps;
  bool has_bias = false;
  bool has_inner_biases = true;  // in its linear layer and its norm
};

struct Family {
  /// The value of `model.kind`.
  std::string_view name;
  /// Each declares some keys of the `model` section, bound to a struct in `options.own`.
  std::vector<void (*)(ModelOptions& options, Section section)> options{};
  /// Adds the parameters to `module`, which has the table `tokens` [vocabulary, width] already.
  Body (*build)(nn::Module& module, const ModelOptions& options, const at::Tensor& tokens) = nullptr;

  int64_t default_layers = 0;
  std::string_view default_pooling = "mean";
  /// Of `model.embedding_std`; 0 for 1 / sqrt(width).
  double default_std = 0;
  /// The name of the table `tokens` among the parameters.
  std::string_view embedding = "embedding.weight";
  /// The micro-batch size, in tokens, beyond which a CPU gains little speed.
  int64_t micro_batch_tokens = 2048;
  /// It has final states, and no attention. A GPU runs it in cuDNN, which takes 16 bits only as fp16, and reserves
  /// memory for padding.
  bool is_recurrent = false;
  /// Sinusoids need an even width.
  bool has_sinusoids = true;
  /// Released models of it were trained on text.
  bool has_text_models = false;

  // These may be null.
  /// Replaces each `auto` among its own keys, for inputs of `max_length` tokens.
  void (*resolve)(ModelOptions& options, int64_t max_length) = nullptr;
  InputRules (*input_rules)(const ModelOptions& options) = nullptr;
  MlmHeadStyle (*mlm_head)(const ModelOptions& options) = nullptr;
  /// Those that its embedding tells apart.
  std::span<const std::string> (*languages)(const ModelOptions& options) = nullptr;

  ForeignFiles foreign{};

  /// Whether its layers can compute in this precision there.
  bool runs_in(at::Device device, at::ScalarType precision) const {
    return !is_recurrent || precision == at::kFloat || (precision == at::kHalf && device.is_cuda());
  }
};

/// In the order in which they were listed.
std::vector<const Family*> all_families();
const Family& family_named(std::string_view name);
std::vector<std::string> family_names();

/// For `COGNATE_LIST_FAMILY`.
bool list_family(Family family);

/// Lists the family that the function `make` gives. It stands in the namespace cognate::models.
#define COGNATE_LIST_FAMILY(make) \
  Family make();                  \
  [[maybe_unused]] const bool make##_is_listed = list_family(make())

}  // namespace cognate::models
