#include "models/module.h"

#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>

#include <cmath>
#include <utility>

namespace cognate::models {

at::Tensor Linear::operator()(const at::Tensor& x) const { return at::addmm(bias, x, weight.t()); }

at::Tensor LayerNorm::operator()(const at::Tensor& x) const { return at::layer_norm(x, weight.sizes(), weight, bias); }

std::vector<at::Tensor> Module::parameters() const {
  std::vector<at::Tensor> tensors;
  tensors.reserve(parameters_.size());
  for (const NamedTensor& parameter : parameters_) tensors.push_back(parameter.tensor);
  return tensors;
}

int64_t Module::parameter_count() const {
  int64_t count = 0;
  for (const NamedTensor& parameter : parameters_) count += parameter.tensor.numel();
  return count;
}

void Module::initialize(const Random& random) {
  const at::NoGradGuard no_grad;
  for (size_t i = 0; i < parameters_.size(); ++i) {
    const auto& [name, tensor] = parameters_[i];
    const auto [kind, scale] = starts_[i];
    const at::Generator generator = at::detail::createCPUGenerator(random.with(name).next());
    if (kind == Start::kConstant) tensor.fill_(scale);
    if (kind == Start::kUniform) tensor.uniform_(-scale, scale, generator);
    if (kind == Start::kNormal) tensor.normal_(0, scale, generator);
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

LayerNorm Module::add_layer_norm(const std::string& name, int64_t width) {
  return {add(name + ".weight", {width}, {Start::kConstant, 1}), add(name + ".bias", {width}, {Start::kConstant, 0})};
}

}  // namespace cognate::models
