#pragma once

// What the files that define autograd functions share.

#include <ATen/ATen.h>
#include <torch/csrc/autograd/custom_function.h>

#include <utility>

namespace cognate::kernels {

using torch::autograd::AutogradContext;
using torch::autograd::Function;
using torch::autograd::variable_list;

template <typename Value>
struct Capsule : torch::CustomClassHolder {
  explicit Capsule(Value held) : value(std::move(held)) {}
  Value value;
};

/// Keeps one C++ value for the backward pass.
template <typename Value>
void save_value(AutogradContext* context, Value value) {
  context->saved_data["value"] = c10::IValue::make_capsule(c10::make_intrusive<Capsule<Value>>(std::move(value)));
}

template <typename Value>
const Value& saved_value(AutogradContext* context) {
  return static_cast<const Capsule<Value>&>(*context->saved_data["value"].toCapsule()).value;
}

}  // namespace cognate::kernels
