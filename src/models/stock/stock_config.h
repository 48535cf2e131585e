#pragma once

// Between a config.json of transformers and the keys of our `model` section.

#include <span>
#include <string>

#include "base/json.h"
#include "models/foreign_files.h"
#include "models/stored_weights.h"

namespace cognate::models {

struct ConfigKey {
  const char* ours;
  const char* theirs;
};

/// The keys of most stock models, which each family adds to.
std::vector<ConfigKey> usual_keys_and(std::initializer_list<ConfigKey> more);

class ConfigReader {
 public:
  /// `options` start as what transformers takes where a key is missing. The other two must outlive it.
  ConfigReader(const Json& config, const fs::path& source, Json defaults);

  /// Copies those that the config has, and renames the activation.
  void take(std::span<const ConfigKey> keys);
  /// Refuses the config if it has `key` with a value other than null and `only`.
  void allow_only(const char* key, const Json& only = nullptr) const;
  /// Takes the base of the angles from `rope_parameters` or `rope_scaling`, if that is stated and they are not scaled.
  void take_theta(const Json& parameters, const char* ours);
  [[noreturn]] void refuse(const std::string& feature) const;

  Json options;

 private:
  const Json& config_;
  const fs::path& source_;
};

/// With these keys, the type, the class and the tokenizer's ids.
Json write_config(const Description& description, std::span<const ConfigKey> keys, std::string_view class_name);

/// Makes the main module of the tensors under the same prefix as `embedding` whose names start with one of `parts`.
/// It gives that prefix, or nothing if there is no such embedding.
std::optional<std::string> find_encoder(StoredWeights& stored, std::string_view embedding,
                                        std::initializer_list<std::string_view> parts);

}  // namespace cognate::models
