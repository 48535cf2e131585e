#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/model_options.h"

namespace cognate::models {

struct DecoderOptions {
  std::string kind = "transformer";
  std::optional<int64_t> layers;
  std::optional<int64_t> heads;
  std::optional<int64_t> feed_forward;
  std::optional<int64_t> max_length;
  int64_t beam = 5;

  void declare(Section section);
  /// Replaces each `auto`. `encoder` is resolved.
  void resolve(const ModelOptions& encoder, int64_t usual_length);
  /// What is wrong with it beside that encoder, as a sentence that starts with a key; or nothing.
  std::string misfit(const ModelOptions& encoder) const;
  bool has_shape_of(const DecoderOptions& other) const;
};

enum class Head : uint8_t { kNone, kLink, kTypes, kDecoder };

/// What a model was fine-tuned for, and the parts that it has for that.
struct TaskShape {
  std::string kind;     // a task, "deobfuscate", or empty
  std::string pooling;  // of the vectors that are compared; empty for the model's own
  Head head = Head::kNone;

  std::string architecture;     // of trace: siamese, twin or cross
  bool adds_similarity = true;  // to the link head's score, as TraceBERT's own heads do not

  std::vector<std::string> types;
  int64_t type_width = 0;  // inside the type head

  DecoderOptions decoder;

  bool has_decoder() const { return head == Head::kDecoder; }
  bool has_head() const { return head != Head::kNone; }
  bool has_text_encoder() const { return architecture == "twin"; }
  /// The encoder reads a text and its code together.
  bool reads_pairs() const { return architecture == "cross"; }
};

}  // namespace cognate::models
