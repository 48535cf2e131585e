#pragma once

#include <span>
#include <string>
#include <vector>

#include "infer/prompts.h"
#include "infer/row_format.h"

namespace cognate::infer {

/// Windows of at most `max_length` ids that cover a whole text. They are of one size, overlap by a quarter of the
/// limit, and each has the tokenizer's markers and the prompt.
std::vector<data::Tokens> cut_into_chunks(const models::Description& description, std::string_view text,
                                          int64_t max_length, const Prompt& prompt = {},
                                          std::string_view language = {});

/// Gives a text of any length a vector of length 1 for each of its chunks. Code gets the model's prompt for documents,
/// and text that for queries.
class ChunkEmbedder {
 public:
  struct Vectors {
    std::shared_ptr<const void> storage;
    std::vector<std::span<const float>> of_text;  // each [chunks, width]
  };

  /// `model` must outlive it.
  ChunkEmbedder(const models::Model& model, std::string pooling) : model_(model), pooling_(std::move(pooling)) {}

  int64_t width() const { return model_.encoder().output_width(pooling_); }
  /// An index is as precise as the model.
  RowFormat row_format() const { return {width(), model_.encoder().fixed_type() == at::kChar}; }
  /// `languages` has one for each program, or none.
  Vectors embed_code(std::span<const std::string> programs, std::span<const std::string> languages = {}) const {
    return embed(model_.encoder(), programs, document_prompt(model_.description()), languages);
  }
  /// By the model's encoder for text, if it has one.
  Vectors embed_text(std::span<const std::string> texts) const {
    return embed(model_.text_encoder(), texts, query_prompt(model_.description()), {});
  }

  /// A hash of the weights, the tokenizer and the settings that decide the vectors of code. Indexes store it, so it
  /// must not change between releases.
  uint64_t fingerprint() const;

 private:
  Vectors embed(const models::Encoder& encoder, std::span<const std::string> texts, const Prompt& prompt,
                std::span<const std::string> languages) const;

  const models::Model& model_;
  std::string pooling_;
};

}  // namespace cognate::infer
