#pragma once

#include <vector>

#include "nn/footprint.h"
#include "nn/linear.h"
#include "nn/pass.h"

namespace cognate::nn {

/// For a GPU's memory estimate. If not, it runs the memory-efficient kernel.
bool runs_flash_attention(const Compute& compute, int64_t head_width);

/// Multi-head attention of each sequence to itself.
struct SelfAttention {
  /// Adds the parameters of PyTorch's MultiheadAttention, under their names there.
  static SelfAttention add_to(Module& module, const std::string& name, int64_t width, int64_t heads);

  /// x [tokens, width]. `dropout` is of the attention weights.
  at::Tensor operator()(const at::Tensor& x, const Pass& pass, const kernels::Dropout& dropout) const {
    return output(mix(x, pass, dropout));
  }
  /// The same before the output's linear layer.
  at::Tensor mix(const at::Tensor& x, const Pass& pass, const kernels::Dropout& dropout) const;
  BlockBytes footprint(const Compute& compute, double dropout_rate) const;
  OnnxValue onnx(OnnxBuilder& graph, const OnnxValue& x) const;
  Tensors parameters() const;

  /// The queries, keys and values.
  Tensors project(const at::Tensor& x) const;
  int64_t width() const { return output.outputs(); }
  /// The multiplications for one pair of tokens: a score, and a weighted value.
  int64_t pair_multiplications() const { return 2 * width(); }

  /// One layer that gives queries, keys and values side by side, or three.
  std::vector<Linear> projections;
  Linear output;
  int64_t heads;
  /// The encoder has an unattended id, so keys and values are copied without those tokens.
  bool skips_tokens = false;
};

}  // namespace cognate::nn
