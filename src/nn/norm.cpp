#include "nn/norm.h"

#include <ATen/ATen.h>

namespace cognate::nn {

LayerNorm LayerNorm::add_to(Module& module, const std::string& name, int64_t width, double eps) {
  return {module.add_parameter(name + ".weight", {width}, Init::constant(1)),
          module.add_parameter(name + ".bias", {width}, Init::constant(0)), eps};
}

at::Tensor LayerNorm::operator()(const at::Tensor& x) const {
  return at::layer_norm(x, weight.sizes(), weight, bias, eps);
}

kernels::Hidden LayerNorm::operator()(const at::Tensor& x, const at::Tensor& residual,
                                      const kernels::Dropout& dropout) const {
  return kernels::dropout_add_norm(x, residual, dropout, weight, bias, eps);
}

OnnxValue LayerNorm::onnx(OnnxBuilder& graph, const OnnxValue& x) const {
  return graph("LayerNormalization", {x, graph.parameter(weight), graph.parameter(bias)},
               {{"epsilon", static_cast<float>(eps)}});
}

}  // namespace cognate::nn
