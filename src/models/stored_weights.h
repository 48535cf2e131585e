#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "archives/tensor_file.h"

namespace cognate::models {

// The names of a model's modules.
constexpr const char* kMainModule = "encoder";
constexpr const char* kTextModule = "text_encoder";
constexpr const char* kKeyModule = "key_encoder";
constexpr const char* kMlmModule = "mlm_head";
/// How the names of the projection head's parameters start, in an encoder.
constexpr std::string_view kProjectionHead = "project_layer";

/// The tensors of a model on disk, none of them read yet, and the parameters that they belong to.
struct StoredWeights {
  /// For each parameter of a module, its name in `contents`.
  using Names = std::map<std::string, std::string>;

  std::string path;
  std::string type;  // "checkpoint", "export", "huggingface", "contracode moco" and so on
  archives::TensorFile contents;
  std::map<std::string, Names> modules;  // named as a Model's are

  /// Makes a module of the tensors whose names start with `prefix`, if there are some.
  void add_module(const std::string& module, const std::string& prefix);
  /// The shape of one of a module's parameters; an InputError if it is missing or has other `dimensions`.
  const std::vector<int64_t>& shape_of(const std::string& parameter, size_t dimensions,
                                       const std::string& module = kMainModule) const;
  /// For how many of 0, 1, 2... the module has the parameter `before` + number + `after`.
  int64_t count_layers(std::string_view before, std::string_view after, const std::string& module = kMainModule) const;
  /// The output width of the encoder's projection head, or 0 if it has none.
  int64_t projection_width() const;

  /// Whether the name of a tensor in `contents` starts so.
  bool has_tensors(const std::string& prefix) const;
  /// What comes before `parameter` in the names of the tensors that end with it, in the order stored.
  std::vector<std::string> prefixes_of(std::string_view parameter) const;

  /// Throws an InputError about these weights.
  [[noreturn]] void refuse(const std::string& reason) const;
};

}  // namespace cognate::models
