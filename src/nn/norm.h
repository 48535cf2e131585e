#pragma once

#include "kernels/norm.h"
#include "nn/footprint.h"
#include "nn/module.h"
#include "nn/onnx_builder.h"

namespace cognate::nn {

struct LayerNorm {
  static constexpr double kUsualEps = 1e-5;

  /// Adds `name`.weight and `name`.bias to `module`.
  static LayerNorm add_to(Module& module, const std::string& name, int64_t width, double eps = kUsualEps);

  /// The same without the bias. Unless it `centres`, it is an RMSNorm.
  static LayerNorm add_unbiased(Module& module, const std::string& name, int64_t width, double eps, bool centres);

  at::Tensor operator()(const at::Tensor& x) const;
  /// Of dropout(x) + residual, in one pass. It needs the bias.
  kernels::Hidden operator()(const at::Tensor& x, const at::Tensor& residual, const kernels::Dropout& dropout) const;
  /// It keeps its input, and a mean and a deviation.
  BlockBytes footprint() const { return {.kept = kFloatBytes * (width() + 2)}; }
  OnnxValue onnx(OnnxBuilder& graph, const OnnxValue& x) const;
  Tensors parameters() const { return bias.defined() ? Tensors{weight, bias} : Tensors{weight}; }

  int64_t width() const { return weight.size(0); }

  at::Tensor weight;
  at::Tensor bias;
  double eps = kUsualEps;
  bool centres = true;
};

}  // namespace cognate::nn
