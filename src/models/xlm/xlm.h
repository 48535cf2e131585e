#pragma once

#include "models/stock/stock_options.h"
#include "nn/attention.h"
#include "nn/feed_forward.h"

namespace cognate::models {

struct XlmOptions {
  std::vector<std::string> languages;
  bool language_embedding = true;

  static void declare(ModelOptions& options, Section section);
};

constexpr const char* kXlmLanguages = "lang_embeddings.weight";

/// Adds the blocks that the encoder and the decoder both have, under CodeGen's names.
struct XlmBlocks {
  nn::Init normal() const { return nn::Init::normal(*options.embedding_std); }
  /// `languages` may be undefined.
  std::unique_ptr<nn::LearnedEmbedding> embedding(const at::Tensor& tokens, const at::Tensor& languages) const;
  /// Its keys and values come from states of `source_width`.
  nn::SelfAttention attention(std::string_view name, int64_t layer, int64_t source_width) const;
  nn::FeedForward feed_forward(int64_t layer, int64_t inner) const;
  nn::LayerNorm norm(std::string_view name, int64_t layer) const;

  nn::Module& module;
  const ModelOptions& options;
  int64_t width;
  int64_t heads;
};

}  // namespace cognate::models
