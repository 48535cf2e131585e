#include "nn/norm.h"

#include <ATen/ATen.h>

namespace cognate::nn {

LayerNorm LayerNorm::add_to(Module& module, const std::string& name, int64_t width, double eps) {
  return {module.add_parameter(name + ".weight", {width}, Init::constant(1)),
          module.add_parameter(name + ".bias", {width}, Init::constant(0)), eps};
}

LayerNorm LayerNorm::add_unbiased(Module& module, const std::string& name, int64_t width, double eps, bool centres) {
  return {module.add_parameter(name + ".weight", {width}, Init::constant(1)), {}, eps, centres};
}

at::Tensor LayerNorm::operator()(const at::Tensor& x) const {
  if (!bias.defined()) return kernels::normalize(x, weight, centres, eps);
  return at::layer_norm(x, weight.sizes(), weight, bias, eps);
}

kernels::Hidden LayerNorm::operator()(const at::Tensor& x, const at::Tensor& residual,
                                      const kernels::Dropout& dropout) const {
  return kernels::dropout_add_norm(x, residual, dropout, weight, bias, eps);
}

OnnxValue LayerNorm::onnx(OnnxBuilder& graph, const OnnxValue& x) const {
  OnnxBuilder::Names inputs{x};
  for (const at::Tensor& parameter : parameters()) inputs.push_back(graph.parameter(parameter));
  // onnxruntime's optimiser fails on a norm with no bias.
  if (centres && !bias.defined()) inputs.push_back(graph.reals(std::vector<float>(width())));
  if (centres) return graph("LayerNormalization", inputs, {{"epsilon", static_cast<float>(eps)}});
  const OnnxValue mean_square =
      graph("ReduceMean", {graph("Pow", {x, graph.real(2)})}, {{"axes", OnnxBuilder::Sizes{-1}}});
  const OnnxValue root = graph("Sqrt", {graph.add(mean_square, graph.real(static_cast<float>(eps)))});
  return graph("Mul", {graph("Div", {x, root}), inputs[1]});
}

}  // namespace cognate::nn
