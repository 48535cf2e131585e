#pragma once

#include <string_view>

#include "models/model_options.h"
#include "models/stored_weights.h"
#include "nn/layers/dense.h"
#include "nn/pooling.h"

namespace cognate::models {

/// Not a pooling mode of its own: the model's own pooling, followed by the projection head.
constexpr std::string_view kProjection = "projection";

/// An encoder of any family: the family's embedding and layers, then pooling and any dense layers, then an optional
/// projection head.
class Encoder final : public nn::Module {
 public:
  /// Under LoRA it shares the frozen weights of `twin`, if that is given.
  Encoder(ModelOptions options, int64_t vocab_size, const Encoder* twin = nullptr);

  const ModelOptions& options() const { return options_; }
  /// [vocabulary, width]
  const at::Tensor& embedding() const { return tokens_; }
  /// What turns ids into the first layer's input.
  const nn::Embedding& embedding_block() const { return *body_.embedding; }
  /// For a head or a decoder that predicts tokens with it: an InputError unless it is in fp32.
  void require_fp32_embedding() const;

  /// In fp32, whatever the precision of `input`.
  nn::States states(const nn::Sequences& input) const { return states_of(nullptr, input); }
  /// [sequences, output_width(pooling)], not normalised. `pooling` is a mode of nn/pooling.h, or kProjection.
  at::Tensor encode(const nn::Sequences& input, std::string_view pooling) const;
  /// The same, from the states of `input`.
  at::Tensor pool(const nn::States& all, const nn::Sequences& input, std::string_view pooling) const;

  /// What a contrastive loss sees: the projection, or with no head the pooled vector.
  std::string_view trained_output() const { return options_.projection > 0 ? kProjection : options_.pooling; }
  /// Of a token's state.
  int64_t state_width() const { return body_.layers.back()->output_width(); }
  /// Zero if this encoder has no such pooling.
  int64_t output_width(std::string_view pooling) const {
    return std::min(full_width(pooling), kept_dimensions_.value_or(INT64_MAX));
  }
  /// From now on, each vector is cut to its first `count` dimensions.
  void keep_dimensions(int64_t count) { kept_dimensions_ = count; }
  std::optional<int64_t> kept_dimensions() const { return kept_dimensions_; }
  /// Before that cut.
  int64_t full_width(std::string_view pooling) const;

  /// For inference: its layers' weights will no longer change or move, so they can be laid out for products, in fp32 or
  /// in int8. Dense layers and the projection head stay as they are.
  void fix_weights(bool int8);
  /// The type of that layout, if there is one.
  std::optional<at::ScalarType> fixed_type() const { return fixed_type_; }
  /// Those of its layers' linear maps. An LSTM has none.
  nn::Tensors layer_weights() const;

  /// Every layer counts as the largest.
  nn::Footprint footprint(const nn::Compute& compute) const;
  /// The work of a sequence of n tokens grows as n + quadratic_work() * n * n.
  double quadratic_work() const;
  /// The floating-point operations of the layers' matrix multiplications, in a forward pass over one sequence.
  double flops(int64_t tokens) const;

  /// Adds the whole encoder and its outputs to `graph`, in which the parameters are bound.
  void onnx(nn::OnnxBuilder& graph) const;

 private:
  /// Of the tokens that `only` pools, or of all if it is null.
  nn::States states_of(const nn::Pooling* only, const nn::Sequences& input) const;
  nn::States run_layers(const nn::Pooling* only, kernels::Hidden x, const nn::Sequences& input) const;
  /// How many of a sequence's first tokens the very first one depends on, through the layers from `first_layer` on.
  int64_t reach_of_first_token(size_t first_layer) const;
  /// The dense layers, and the projection head if `pooling` asks for it.
  at::Tensor finish_pooling(at::Tensor pooled, const nn::Compute& compute, std::string_view pooling) const;
  const nn::Pooling& mode_of(std::string_view pooling) const;
  /// Of all layers, in a sequence of this length.
  int64_t pair_multiplications(int64_t tokens) const;

  ModelOptions options_;
  int64_t unattended_id_;
  std::optional<int64_t> kept_dimensions_;
  at::Tensor tokens_;
  Body body_;
  std::vector<LinearWeight> layer_weights_;
  std::optional<at::ScalarType> fixed_type_;
  std::vector<nn::Dense> dense_;
  nn::Linear head_in_;  // both undefined if the projection is 0
  nn::Linear head_out_;
  // Of all layers.
  int64_t final_width_ = 0;
  int64_t token_multiplications_ = 0;
};

}  // namespace cognate::models
