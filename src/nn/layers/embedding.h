#pragma once

#include "nn/norm.h"
#include "nn/sequences.h"

namespace cognate::nn {

/// Turns token ids into the first layer's input.
class Embedding {
 public:
  virtual ~Embedding() = default;

  /// [tokens, width], before dropout.
  virtual at::Tensor forward(const Sequences& input) const = 0;
  /// The bytes that it keeps for each token.
  virtual int64_t footprint() const = 0;
  /// [batch, length, width]
  virtual OnnxValue onnx(OnnxBuilder& graph) const = 0;
};

/// [at least `length`, width]: sines in the even channels, cosines in the odd ones.
at::Tensor sinusoids(int64_t length, int64_t width, at::Device device);

/// The token's row times √width, plus the sinusoids of its position. The width must be even.
class SinusoidalEmbedding final : public Embedding {
 public:
  explicit SinusoidalEmbedding(at::Tensor tokens) : tokens_(std::move(tokens)) {}

  at::Tensor forward(const Sequences& input) const override;
  int64_t footprint() const override { return kFloatBytes * width(); }
  OnnxValue onnx(OnnxBuilder& graph) const override;

 private:
  int64_t width() const { return tokens_.size(1); }

  at::Tensor tokens_;
};

/// The norm of the sum of three rows: the token's, its position's, and its type's. That is the first type,
/// unless the types are languages.
class LearnedEmbedding final : public Embedding {
 public:
  struct Tables {
    at::Tensor tokens;
    at::Tensor positions;
    at::Tensor token_types;  // may be undefined
    LayerNorm norm;
    bool types_are_languages = false;
  };

  /// Positions count on from `padding_id`, and pass over the tokens that have it. With -1 they count from 0.
  LearnedEmbedding(Tables tables, int64_t padding_id) : tables_(std::move(tables)), padding_id_(padding_id) {}

  at::Tensor forward(const Sequences& input) const override;
  int64_t footprint() const override;
  OnnxValue onnx(OnnxBuilder& graph) const override;

  /// From the rows of the three tables. If `types` is undefined, all have the first.
  at::Tensor of_rows(const at::Tensor& ids, const at::Tensor& positions, const at::Tensor& types) const;
  int64_t padding_id() const { return padding_id_; }

 private:
  at::Tensor position_rows(const Sequences& input) const;

  Tables tables_;
  int64_t padding_id_;
};

/// The token's row, for layers that know positions themselves. It may have the first token type's added, and a norm.
class TokenEmbedding final : public Embedding {
 public:
  explicit TokenEmbedding(at::Tensor tokens, std::optional<LayerNorm> norm = std::nullopt, at::Tensor token_types = {})
      : tokens_(std::move(tokens)), norm_(std::move(norm)), token_types_(std::move(token_types)) {}

  at::Tensor forward(const Sequences& input) const override;
  int64_t footprint() const override { return norm_ ? norm_->footprint().kept : 0; }
  OnnxValue onnx(OnnxBuilder& graph) const override;

 private:
  at::Tensor tokens_;
  std::optional<LayerNorm> norm_;
  at::Tensor token_types_;
};

}  // namespace cognate::nn
