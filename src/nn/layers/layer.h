#pragma once

#include "kernels/norm.h"
#include "nn/footprint.h"
#include "nn/module.h"
#include "nn/onnx_builder.h"
#include "nn/pass.h"

namespace cognate::nn {

/// What an encoder gives, before pooling.
struct States {
  at::Tensor tokens;  // [tokens, width]
  at::Tensor finals;  // [sequences, final width]; undefined unless the layers are recurrent
};

/// The same in an ONNX graph.
struct OnnxStates {
  OnnxValue tokens;             // [batch, length, width]
  OnnxBuilder::Names finals{};  // [batch, final width] of each layer that has final states
};

/// One step of an encoder's stack. It is the unit that the backward pass can recompute.
class Layer {
 public:
  virtual ~Layer() = default;

  /// x [tokens, width]. It must give the same result when it is called again. `dropout.at(n)` gives independent masks.
  virtual kernels::Hidden forward(kernels::Hidden x, const Pass& pass, const kernels::Dropout& dropout) const = 0;
  /// The same for some `rows` alone, which a layer may do with less work.
  virtual kernels::Hidden forward_for(const at::Tensor& rows, kernels::Hidden x, const Pass& pass,
                                      const kernels::Dropout& dropout) const {
    return kernels::Hidden(forward(std::move(x), pass, dropout).fp32.index_select(0, rows));
  }
  /// For a stack of this one layer.
  virtual Footprint footprint(const Compute& compute, double dropout_rate) const = 0;
  /// Replaces `states.tokens` by its output.
  virtual void onnx(OnnxBuilder& graph, OnnxStates& states) const = 0;
  /// All that `forward` uses. When the layer is recomputed, only these get gradients.
  virtual Tensors parameters() const = 0;

  virtual int64_t output_width() const = 0;
  /// If it is above 0, a token's output depends only on the tokens this near to it.
  virtual int64_t window() const { return 0; }
  /// The multiplications for each pair of tokens in a sequence.
  virtual int64_t pair_multiplications() const { return 0; }
  /// How many pairs count in a sequence of this length.
  virtual int64_t attended_pairs(int64_t tokens) const { return tokens * tokens; }

  // For a recurrent layer.
  virtual int64_t final_width() const { return 0; }
  /// Each [sequences, part of the final width], from what `forward` gave.
  virtual Tensors final_states(const at::Tensor& /*output*/, const Pass& /*pass*/) const { return {}; }
};

}  // namespace cognate::nn
