#include "nn/feed_forward.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/gelu.h"
#include "kernels/matmul.h"

namespace cognate::nn {

at::Tensor Activation::operator()(const at::Tensor& x) const {
  if (is_relu()) return x.relu();
  if (name == "silu") return at::silu(x);
  return name == "gelu" ? kernels::gelu(x) : at::gelu(x, "tanh");
}

OnnxValue Activation::onnx(OnnxBuilder& graph, const OnnxValue& x) const {
  constexpr double kCubicTerm = 0.044715;
  if (is_relu()) return graph("Relu", {x});
  if (name == "silu") return graph("Mul", {x, graph("Sigmoid", {x})});
  OnnxValue gate;
  if (name == "gelu") {
    gate = graph("Erf", {graph("Div", {x, graph.real(std::numbers::sqrt2_v<float>)})});
  } else {
    const OnnxValue cubic = graph.add(x, graph.times(graph("Pow", {x, graph.real(3)}), kCubicTerm));
    gate = graph("Tanh", {graph.times(cubic, std::sqrt(2 / std::numbers::pi))});
  }
  return graph.times(graph("Mul", {x, graph.add(gate, graph.real(1))}), 0.5);
}

at::Tensor FeedForward::operator()(const at::Tensor& x, const kernels::Dropout& dropout) const {
  if (inner_dropout && activation.is_relu())
    return contract(kernels::relu_dropout(expand(x, kernels::Zeros::kInGradient), dropout), kernels::Zeros::kInInput);
  const at::Tensor inner = activation(expand(x));
  return contract(inner_dropout ? kernels::dropout(inner, dropout) : inner);
}

BlockBytes FeedForward::footprint(const Compute& compute, double dropout_rate) const {
  const int64_t width = expand.inputs();
  const int64_t inner = inner_width();
  const int64_t element = compute.matmul_bytes();
  BlockBytes bytes{.kept = element * (width + inner)};       // the inputs of the two linear layers
  if (!activation.is_relu()) bytes.kept += element * inner;  // GELU keeps its input
  if (compute.device.is_cuda()) {
    bytes.scratch = element * 2 * inner + kFloatBytes * 4 * width;
  } else if (!compute.is_mixed()) {
    bytes.scratch = kFloatBytes * (2 * inner - width);
  } else {
    // The CPU's loops work on fp32 copies.
    const bool drops = inner_dropout && dropout_rate > 0;
    if (drops) bytes.kept += element * inner;
    bytes.scratch = kFloatBytes * inner * (drops ? 2 : 1);
    if (compute.precision == at::kBFloat16 && kernels::emulates_bf16()) {
      bytes.scratch = std::max(bytes.scratch, (element + kFloatBytes) * (inner + width));
    }
  }
  return bytes;
}

OnnxValue FeedForward::onnx(OnnxBuilder& graph, const OnnxValue& x) const {
  return contract.onnx(graph, activation.onnx(graph, expand.onnx(graph, x)));
}

}  // namespace cognate::nn
