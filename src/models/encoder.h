#pragma once

#include <functional>
#include <string_view>

#include "kernels/norm.h"
#include "models/model_options.h"
#include "models/module.h"
#include "models/sequences.h"

namespace cognate::models {

/// How the names of the projection head's parameters start.
constexpr std::string_view kProjectionHead = "project_layer";

/// Token embeddings with a position signal, a body that each kind supplies, pooling, and a projection head.
class Encoder : public Module {
 public:
  struct States {
    at::Tensor tokens;  // [tokens, state width]
    at::Tensor finals;  // [sequences, final width], if the kind has final states
  };

  const ModelOptions& options() const { return options_; }
  /// [vocabulary, width]
  const at::Tensor& embedding() const { return embedding_; }
  /// In fp32, whatever the precision of `input`.
  States states(const Sequences& input) const;
  /// [sequences, output_width(pooling)], not normalised. `pooling` is one of `model.pooling`'s values, or "projection"
  /// for the model's own pooling followed by the head.
  at::Tensor encode(const Sequences& input, std::string_view pooling) const;
  /// The same, from the states of `input`.
  at::Tensor pool(const States& all, const Sequences& input, std::string_view pooling) const;
  /// What a contrastive loss sees: the projection, or with no head the pooled vector.
  std::string_view trained_output() const {
    return options_.projection > 0 ? "projection" : std::string_view(options_.pooling);
  }
  /// Zero if this encoder has no such pooling.
  int64_t output_width(std::string_view pooling) const;

  virtual Footprint footprint(const Compute& compute) const = 0;
  /// The work of a sequence of n tokens grows as n + quadratic_work() * n * n.
  virtual double quadratic_work() const = 0;
  /// The floating-point operations of the layers' matrix products, in a forward pass over one sequence.
  double flops(int64_t tokens) const;

 protected:
  Encoder(ModelOptions options, int64_t vocab_size, int64_t state_width, int64_t final_width);
  /// [tokens, width], before dropout: unless a kind has its own way, the embeddings times √width plus sinusoids.
  virtual at::Tensor embed(const Sequences& input) const;
  /// x [tokens, width].
  virtual States run(kernels::Hidden x, const Sequences& input, const kernels::Dropout& noise) const = 0;

  /// Runs a layer, or has it recomputed in the backward pass if `input` asks for that. The layer's parameters are those
  /// that `end_layer` gathered.
  kernels::Hidden run_layer(size_t layer, const kernels::Hidden& x, const Sequences& input,
                            std::function<kernels::Hidden(const kernels::Hidden&)> block) const;
  /// The parameters added since the last call, or since this class's own, make the next layer.
  void end_layer();
  /// The parameters added so far belong to no layer.
  void begin_layers() { layer_starts_ = {named_parameters().size()}; }

 private:
  ModelOptions options_;
  int64_t state_width_;
  int64_t final_width_;
  at::Tensor embedding_;
  Linear head_in_;  // both undefined if the projection is 0
  Linear head_out_;
  std::vector<size_t> layer_starts_;  // in `parameters()`
  int64_t matrix_elements_ = 0;       // of all layers
};

}  // namespace cognate::models
