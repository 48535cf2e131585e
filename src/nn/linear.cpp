#include "nn/linear.h"

#include <cmath>

#include "kernels/matmul.h"

namespace cognate::nn {

Linear Linear::add_to(Module& module, const std::string& name, int64_t inputs, int64_t outputs) {
  const Init init = Init::uniform(1 / std::sqrt(inputs));
  return {module.add_parameter(name + ".weight", {outputs, inputs}, init),
          module.add_parameter(name + ".bias", {outputs}, init)};
}

Linear Linear::add_to(Module& module, const std::string& name, int64_t inputs, int64_t outputs, Init weight_init) {
  return {module.add_parameter(name + ".weight", {outputs, inputs}, weight_init),
          module.add_parameter(name + ".bias", {outputs}, Init::constant(0))};
}

at::Tensor Linear::operator()(const at::Tensor& x) const { return kernels::linear(x, weight, bias); }

/// The weight is stored as PyTorch lays it out; a runtime folds the transpose when it loads the graph.
OnnxValue Linear::onnx(OnnxBuilder& graph, const OnnxValue& x) const {
  return graph.add(graph("MatMul", {x, graph.permute(graph.parameter(weight), {1, 0})}), graph.parameter(bias));
}

}  // namespace cognate::nn
