#include "nn/linear.h"

#include <ATen/ATen.h>

#include <cmath>

namespace cognate::nn {
namespace {

Init as_in_pytorch(int64_t inputs) { return Init::uniform(1 / std::sqrt(inputs)); }

Linear add_linear(Module& module, const std::string& name, int64_t inputs, int64_t outputs, Init weight,
                  std::optional<Init> bias) {
  Linear layer{module.add_parameter(name + ".weight", {outputs, inputs}, weight),
               bias ? module.add_parameter(name + ".bias", {outputs}, *bias) : at::Tensor()};
  layer.fixed = module.add_linear_weight(layer.weight);
  if (const int64_t rank = module.adaptation().rank; rank > 0) {
    layer.adapter = {
        module.add_trained_parameter(name + std::string(kAdapterIn), {rank, inputs}, as_in_pytorch(inputs)),
        module.add_trained_parameter(name + std::string(kAdapterOut), {outputs, rank}, Init::constant(0)),
        module.adaptation().scale};
  }
  return layer;
}

}  // namespace

Linear Linear::add_to(Module& module, const std::string& name, int64_t inputs, int64_t outputs) {
  return add_linear(module, name, inputs, outputs, as_in_pytorch(inputs), as_in_pytorch(inputs));
}

Linear Linear::add_to(Module& module, const std::string& name, int64_t inputs, int64_t outputs, Init weight_init,
                      bool has_bias) {
  return add_linear(module, name, inputs, outputs, weight_init,
                    has_bias ? std::optional(Init::constant(0)) : std::nullopt);
}

at::Tensor Linear::operator()(const at::Tensor& x, kernels::Zeros zeros) const {
  if (fixed && *fixed) return (**fixed)(x, bias);
  if (!adapter) return kernels::linear(x, weight, bias, zeros);
  const at::Tensor thin = kernels::linear(x, adapter->in, {}) * adapter->scale;
  return kernels::frozen_linear(x, weight, bias).add_(kernels::linear(thin, adapter->out, {}));
}

OnnxValue Linear::onnx(OnnxBuilder& graph, const OnnxValue& x) const {
  const OnnxValue product = graph.multiply(x, weight);
  return bias.defined() ? graph.add(product, graph.parameter(bias)) : product;
}

Tensors Linear::parameters() const {
  Tensors all{weight};
  if (bias.defined()) all.push_back(bias);
  if (adapter) all.insert(all.end(), {adapter->in, adapter->out});
  return all;
}

}  // namespace cognate::nn
