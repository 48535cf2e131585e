#pragma once

#include <string>

#include "kernels/dropout.h"
#include "nn/compute.h"
#include "nn/footprint.h"
#include "nn/linear.h"

namespace cognate::nn {

struct Activation {
  /// It may overwrite `x`.
  at::Tensor operator()(const at::Tensor& x) const;
  OnnxValue onnx(OnnxBuilder& graph, const OnnxValue& x) const;
  bool is_relu() const { return name == "relu"; }

  std::string name = "relu";  // or "silu", "gelu", or "gelu_new" for its approximation with tanh
};

/// A linear layer to the inner width, an activation, and a linear layer back.
struct FeedForward {
  /// x [tokens, width]. `dropout` counts only with `inner_dropout`.
  at::Tensor operator()(const at::Tensor& x, const kernels::Dropout& dropout) const;
  BlockBytes footprint(const Compute& compute, double dropout_rate) const;
  OnnxValue onnx(OnnxBuilder& graph, const OnnxValue& x) const;
  Tensors parameters() const { return parameters_of(expand, contract); }

  int64_t inner_width() const { return expand.outputs(); }

  Linear expand;
  Linear contract;
  Activation activation{};
  bool inner_dropout = false;  // after the activation, as PyTorch's layers have it
};

}  // namespace cognate::nn
