#include "nn/module.h"

#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>

#include <utility>

namespace cognate::nn {

void move_to(const NamedTensors& tensors, at::Device device) {
  for (const auto& [name, tensor] : tensors) {
    if (tensor.dim() > 0 && tensor.device() != device) tensor.set_data(tensor.detach().to(device));
  }
}

bool holds(const Tensors& tensors, const at::Tensor& one) {
  return std::ranges::any_of(tensors, [&](const at::Tensor& other) { return other.is_same(one); });
}

int64_t bytes_of(const NamedTensors& tensors) {
  int64_t bytes = 0;
  for (const NamedTensor& entry : tensors) bytes += static_cast<int64_t>(entry.tensor.nbytes());
  return bytes;
}

Tensors tensors_of(const NamedTensors& named) {
  Tensors tensors;
  tensors.reserve(named.size());
  for (const NamedTensor& entry : named) tensors.push_back(entry.tensor);
  return tensors;
}

int64_t Module::parameter_count() const {
  int64_t count = 0;
  for (const NamedTensor& parameter : parameters_) count += parameter.tensor.numel();
  for (const NamedTensor& parameter : frozen_) count += parameter.tensor.numel();
  return count;
}

void Module::initialize(const Random& random, std::string_view prefix) {
  const at::NoGradGuard no_grad;
  for (size_t i = 0; i < parameters_.size(); ++i) {
    const auto& [name, tensor] = parameters_[i];
    if (!name.starts_with(prefix)) continue;
    const auto [kind, scale] = inits_[i];
    const at::Generator generator = at::detail::createCPUGenerator(random.with(name).next());
    const at::Tensor host = tensor.cpu();  // so that every device starts from the same values
    if (kind == Init::kConstant) host.fill_(scale);
    if (kind == Init::kUniform) host.uniform_(-scale, scale, generator);
    if (kind == Init::kNormal) host.normal_(0, scale, generator);
    tensor.copy_(host);
  }
}

at::Tensor Module::add_parameter(std::string name, at::IntArrayRef shape, Init init) {
  if (adaptation_.rank == 0) return add_trained_parameter(std::move(name), shape, init);
  const at::ScalarType type = shape.size() == 2 ? adaptation_.matrix_type : at::kFloat;
  const Module* twin = adaptation_.twin;
  frozen_.push_back(
      {std::move(name), twin == nullptr ? at::empty(shape, type) : twin->frozen_.at(frozen_.size()).tensor});
  return frozen_.back().tensor;
}

FixedSlot Module::add_linear_weight(const at::Tensor& weight) {
  return linear_weights_.emplace_back(weight, std::make_shared<FixedSlot::element_type>()).fixed;
}

at::Tensor Module::add_trained_parameter(std::string name, at::IntArrayRef shape, Init init) {
  parameters_.push_back({std::move(name), at::empty(shape, at::kFloat)});
  inits_.push_back(init);
  return parameters_.back().tensor;
}

}  // namespace cognate::nn
