#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cognate/error.h"

namespace cognate {

namespace models {
class Model;
}

/// A trained encoder with its tokenizer. Copies share the weights. Failures throw std::runtime_error.
class Encoder {
 public:
  /// `path` is any MODEL of the command's. `tokenizer` is for one that carries none.
  static Encoder load(const std::filesystem::path& path, const std::filesystem::path& tokenizer = {});

  /// One vector for each program, not normalised. `pooling` is a value of `model.pooling`, or projection; if it is
  /// empty, the model's own.
  std::vector<std::vector<float>> embed(const std::vector<std::string>& programs, std::string_view pooling = {}) const;

 private:
  explicit Encoder(std::shared_ptr<const models::Model> model);
  std::shared_ptr<const models::Model> model_;
};

}  // namespace cognate
