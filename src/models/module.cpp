#include "models/module.h"

#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>

#include <cmath>
#include <utility>

#include "kernels/gelu.h"
#include "kernels/matmul.h"

namespace cognate::models {

void move_to(const NamedTensors& tensors, at::Device device) {
  for (const auto& [name, tensor] : tensors) {
    if (tensor.dim() > 0 && tensor.device() != device) tensor.set_data(tensor.detach().to(device));
  }
}

int64_t bytes_of(const NamedTensors& tensors) {
  int64_t bytes = 0;
  for (const NamedTensor& entry : tensors) bytes += static_cast<int64_t>(entry.tensor.nbytes());
  return bytes;
}

at::Tensor Linear::operator()(const at::Tensor& x) const { return kernels::linear(x, weight, bias); }

at::Tensor LayerNorm::operator()(const at::Tensor& x) const {
  return at::layer_norm(x, weight.sizes(), weight, bias, eps);
}

kernels::Hidden LayerNorm::operator()(const at::Tensor& x, const at::Tensor& residual,
                                      const kernels::Dropout& noise) const {
  return kernels::dropout_add_norm(x, residual, noise, weight, bias, eps);
}

at::Tensor activate(const at::Tensor& x, std::string_view name) {
  if (name == "gelu") return kernels::gelu(x);
  return name == "relu" ? x.relu() : at::gelu(x, "tanh");
}

std::vector<at::Tensor> tensors_of(const NamedTensors& named) {
  std::vector<at::Tensor> tensors;
  tensors.reserve(named.size());
  for (const NamedTensor& entry : named) tensors.push_back(entry.tensor);
  return tensors;
}

int64_t Module::parameter_count() const {
  int64_t count = 0;
  for (const NamedTensor& parameter : parameters_) count += parameter.tensor.numel();
  return count;
}

void Module::initialize(const Random& random, std::string_view prefix) {
  const at::NoGradGuard no_grad;
  for (size_t i = 0; i < parameters_.size(); ++i) {
    const auto& [name, tensor] = parameters_[i];
    if (!name.starts_with(prefix)) continue;
    const auto [kind, scale] = starts_[i];
    const at::Generator generator = at::detail::createCPUGenerator(random.with(name).next());
    const at::Tensor host = tensor.cpu();  // so that every device starts from the same values
    if (kind == Start::kConstant) host.fill_(scale);
    if (kind == Start::kUniform) host.uniform_(-scale, scale, generator);
    if (kind == Start::kNormal) host.normal_(0, scale, generator);
    tensor.copy_(host);
  }
}

at::Tensor Module::add(std::string name, at::IntArrayRef shape, Start start) {
  parameters_.push_back({std::move(name), at::empty(shape, at::kFloat)});
  starts_.push_back(start);
  return parameters_.back().tensor;
}

Linear Module::add_linear(const std::string& name, int64_t inputs, int64_t outputs) {
  const Start start{Start::kUniform, 1 / std::sqrt(inputs)};
  return {add(name + ".weight", {outputs, inputs}, start), add(name + ".bias", {outputs}, start)};
}

AttentionWeights Module::add_attention(const std::string& name, int64_t width) {
  const Start zero{Start::kConstant, 0};
  return {{add(name + ".in_proj_weight", {3 * width, width},
               {Start::kUniform, std::sqrt(1.5 / static_cast<double>(width))}),
           add(name + ".in_proj_bias", {3 * width}, zero)},
          {add(name + ".out_proj.weight", {width, width}, {Start::kUniform, 1 / std::sqrt(width)}),
           add(name + ".out_proj.bias", {width}, zero)}};
}

LayerNorm Module::add_layer_norm(const std::string& name, int64_t width, double eps) {
  return {add(name + ".weight", {width}, {Start::kConstant, 1}), add(name + ".bias", {width}, {Start::kConstant, 0}),
          eps};
}

}  // namespace cognate::models
