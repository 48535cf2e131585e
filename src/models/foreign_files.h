#pragma once

// How a family maps to and from other programs' files. `formats` finds, reads and writes the files, and asks each
// family what they mean. Every part is optional: Cognate's own folder, PyTorch and ONNX exports need none of it.

#include <string_view>
#include <vector>

#include <functional>
#include <string>
#include "base/json.h"
#include "nn/module.h"

namespace cognate::models {

struct Description;
struct ModelOptions;
struct StoredWeights;

using Renames = std::vector<std::pair<std::string, std::string>>;
/// Makes each replacement in turn, at the first place where it follows a dot or starts the name.
std::string renamed(std::string name, const Renames& renames);

/// How llama.cpp has a model.
struct GgufForm {
  std::string architecture;
  Json keys;  // besides the sizes that all have; each goes after the architecture and a dot
  Renames names;
  /// If it lays a tensor out differently. It takes the new name.
  std::function<at::Tensor(const std::string& name, const at::Tensor& weight)> rearrange{};
  /// What this model has that llama.cpp would not apply, if anything.
  std::string unsupported{};
};

/// For a family that transformers has as a stock model. "Options" are the keys of a config's `model` section.
struct StockModel {
  /// The values of `model_type` in its config.json.
  std::vector<std::string_view> model_types;
  /// For messages: "BERT, RoBERTa".
  std::string_view title;
  /// Any setting that is not supported is an InputError that names it, and `source`.
  Json (*options_from_config)(const Json& config, std::string_view model_type, const fs::path& source);
  /// For weights that came with no config; null if they do not tell enough.
  Json (*options_from_weights)(const StoredWeights& stored) = nullptr;
  /// Fills in the `modules` and the `type` of `stored`. False if its tensors are not of this family.
  bool (*find_modules)(StoredWeights& stored);
  /// The config.json of an export.
  Json (*config_from)(const Description& description);
  /// The tensors that the stock class has and the family lacks, in the type of `like`; null for none.
  nn::NamedTensors (*missing_weights)(const Description& description, const at::Tensor& like) = nullptr;
  /// One matrix of an adapter, as the stock class needs it; null if that has our names.
  nn::NamedTensors (*adapters_for_peft)(const nn::NamedTensor& adapter) = nullptr;
  GgufForm (*gguf)(const ModelOptions& options);
  /// Its folders open even with settings that Cognate does not apply, of which an export then warns.
  bool is_lenient = false;
};

/// For a family that ContraCode has.
struct ContraCodeModel {
  /// How the name of one of its parameters starts, and none of another family's.
  std::string_view marker;
  /// Its own options, and `layers`. `stated_heads` is what the file's config says, or 0.
  Json (*options_from_weights)(const StoredWeights& stored, int64_t stated_heads);
};

struct ForeignFiles {
  const StockModel* stock = nullptr;
  /// Without a stock model: the text of a Python file that defines `CognateModel`; see formats/export/modeling_base.py.
  std::string_view modeling_file{};
  const ContraCodeModel* contracode = nullptr;
};

}  // namespace cognate::models
