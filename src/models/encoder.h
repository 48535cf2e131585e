#pragma once

#include <string_view>

#include "kernels/dropout.h"
#include "models/model_options.h"
#include "models/module.h"
#include "models/sequences.h"

namespace cognate::models {

/// Token embeddings with a position signal, a body that each kind supplies, pooling, and a projection head.
class Encoder : public Module {
 public:
  struct States {
    at::Tensor tokens;  // [tokens, state width]
    at::Tensor finals;  // [sequences, final width], if the kind has final states
  };

  const ModelOptions& options() const { return options_; }
  States states(const Sequences& input) const;
  /// [sequences, output_width(pooling)], not normalised. `pooling` is one of `model.pooling`'s values, or "projection"
  /// for the model's own pooling followed by the head.
  at::Tensor encode(const Sequences& input, std::string_view pooling) const;
  /// Zero if this encoder has no such pooling.
  int64_t output_width(std::string_view pooling) const;

 protected:
  Encoder(ModelOptions options, int64_t vocab_size, int64_t state_width, int64_t final_width);
  /// x [tokens, width].
  virtual States run(at::Tensor x, const Sequences& input, const kernels::Dropout& noise) const = 0;

 private:
  ModelOptions options_;
  int64_t state_width_;
  int64_t final_width_;
  at::Tensor embedding_;
  Linear head_in_;
  Linear head_out_;
};

}  // namespace cognate::models
