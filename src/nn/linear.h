#pragma once

#include "nn/module.h"
#include "nn/onnx_builder.h"

namespace cognate::nn {

struct Linear {
  /// Adds `name`.weight and `name`.bias to `module`. They start as PyTorch's do.
  static Linear add_to(Module& module, const std::string& name, int64_t inputs, int64_t outputs);
  /// The same with a bias that starts at zero.
  static Linear add_to(Module& module, const std::string& name, int64_t inputs, int64_t outputs, Init weight_init);

  at::Tensor operator()(const at::Tensor& x) const;
  OnnxValue onnx(OnnxBuilder& graph, const OnnxValue& x) const;
  Tensors parameters() const { return {weight, bias}; }

  int64_t inputs() const { return weight.size(1); }
  int64_t outputs() const { return weight.size(0); }

  at::Tensor weight;  // [outputs, inputs]
  at::Tensor bias;
};

}  // namespace cognate::nn
