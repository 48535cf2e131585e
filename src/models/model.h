#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <string>

#include "models/encoder.h"
#include "models/task_shape.h"
#include "tokenize/tokenizer.h"

namespace cognate::models {

/// What a model keeps of the models that it came from. Of Cognate's own vectors, only the prompts change any.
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
  BaseModel base{};  // under LoRA

  /// The encoder's input for `text`, of at most `length` ids. Only a model that tells languages apart uses `language`,
  /// and guesses it if it is empty. For `alpha`, see `Tokenizer::sample`.
  tokenize::Encoded encode(std::string_view text, std::string_view language, int64_t length, double alpha = 0,
                           Random random = Random(0)) const;
  /// Gives `ids` the encoder's row for that language, if it has one.
  void set_language(data::Tokens& ids, std::string_view language) const;

  int64_t embedding_rows() const { return std::max(vocab_size, tokenizer.vocab_size()); }
  const std::string& compared_pooling() const { return task.pooling.empty() ? options.pooling : task.pooling; }
};

/// A set of named modules with their tokenizer. It starts with the main encoder, and a task adds the others.
class Model {
 public:
  using Modules = std::map<std::string, std::unique_ptr<nn::Module>>;

  explicit Model(Description description);

  const Description& description() const { return description_; }
  Encoder& encoder() const { return *encoder_; }
  /// The main encoder, unless the model has one for text.
  Encoder& text_encoder() const;
  const Modules& modules() const { return modules_; }
  /// A head or the decoder, which the model must have.
  template <typename Part>
  const Part& part() const {
    return dynamic_cast<const Part&>(*modules_.at(Part::kName));
  }
  /// The parameters of the encoders for code and text, without their projection heads.
  nn::Tensors encoder_bodies() const;

  /// Another encoder of the same shape. Under LoRA they share the frozen weights.
  Encoder& add_encoder(const std::string& name);
  /// Makes a head or a decoder, under the name `Part::kName`.
  template <typename Part, typename... Arguments>
  Part& add(Arguments&&... arguments) {
    return adopt(Part::kName, std::make_unique<Part>(std::forward<Arguments>(arguments)...));
  }
  template <typename Part>
  Part& adopt(const std::string& name, std::unique_ptr<Part> part) {
    Part& added = *part;
    modules_[name] = std::move(part);
    return added;
  }
  /// Records in the description that the modules added so far are its task's.
  void record_task_modules();

  const nn::Compute& compute() const { return compute_; }
  /// Moves the weights if the device changes.
  void set_compute(const nn::Compute& compute);

 private:
  Description description_;
  nn::Compute compute_;
  Modules modules_;
  Encoder* encoder_ = nullptr;
};

}  // namespace cognate::models
