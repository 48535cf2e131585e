#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <string>

#include "models/encoder.h"
#include "models/task_shape.h"
#include "tokenize/tokenizer.h"

namespace cognate::models {

/// What a model keeps, for its exports, of the models that it came from. No vector of Cognate's depends on it.
struct Inherited {
  int64_t max_length = 0;           // the greatest of theirs
  std::string sentence_settings{};  // for sentence-transformers, as JSON; empty if it has the defaults
};

/// What turns text into a model's input, and the model's shape.
struct Description {
  ModelOptions options;
  tokenize::Tokenizer tokenizer;
  int64_t max_length;
  int64_t vocab_size = 0;  // if the embedding has more rows than the tokenizer has pieces
  TaskShape task{};
  Inherited inherited{};

  int64_t embedding_rows() const { return std::max(vocab_size, tokenizer.vocab_size()); }
  const std::string& compared_pooling() const { return task.pooling.empty() ? options.pooling : task.pooling; }
};

/// A set of named modules with their tokenizer. It always has the one called "encoder", and those of its
/// description's task; an objective may add others.
class Model {
 public:
  static constexpr const char* kMainModule = "encoder";
  static constexpr const char* kTextModule = "text_encoder";
  using Modules = std::map<std::string, std::unique_ptr<Module>>;

  explicit Model(Description description);

  const Description& description() const { return description_; }
  Encoder& encoder() const { return *encoder_; }
  const Modules& modules() const { return modules_; }
  /// The main encoder, unless the model has one for text.
  Encoder& text_encoder() const { return *text_encoder_; }
  /// A head or the decoder, which it must have.
  template <typename Part>
  const Part& part() const {
    return dynamic_cast<const Part&>(*modules_.at(Part::kName));
  }
  /// Those of the encoders for code and text, without their projection heads.
  std::vector<at::Tensor> encoder_bodies() const;
  /// Another encoder of the same shape.
  Encoder& add_encoder(const std::string& name);
  template <typename Part>
  Part& add(const std::string& name, std::unique_ptr<Part> part) {
    Part& added = *part;
    modules_[name] = std::move(part);
    return added;
  }

  const Compute& compute() const { return compute_; }
  /// Moves the weights if the device changes.
  void set_compute(const Compute& compute);

 private:
  Description description_;
  Compute compute_;
  Modules modules_;
  Encoder* encoder_;
  Encoder* text_encoder_;
};

}  // namespace cognate::models
