#include "nn/layers/dense.h"

#include <ATen/ATen.h>
#include <spdlog/fmt/fmt.h>

#include <charconv>
#include <cmath>

#include "kernels/matmul.h"

namespace cognate::nn {

std::optional<Dense::Shape> Dense::Shape::parse(std::string_view text) {
  Shape shape{0, text.find("tanh") != std::string_view::npos, !text.ends_with("unbiased")};
  std::from_chars(text.data(), text.data() + text.size(), shape.width);
  return shape.width > 0 && shape.to_text() == text ? std::optional(shape) : std::nullopt;
}

std::string Dense::Shape::to_text() const {
  return fmt::format("{} {}{}", width, has_tanh ? "tanh" : "linear", has_bias ? "" : " unbiased");
}

Dense Dense::add_to(Module& module, const std::string& name, int64_t inputs, const Shape& shape) {
  const Init init = Init::uniform(1 / std::sqrt(inputs));
  return {{module.add_parameter(name + ".weight", {shape.width, inputs}, init),
           shape.has_bias ? module.add_parameter(name + ".bias", {shape.width}, init) : at::Tensor()},
          shape.has_tanh};
}

at::Tensor Dense::operator()(const at::Tensor& x) const {
  const at::Tensor out = kernels::linear(x, linear.weight.to(at::kFloat), linear.bias);
  return has_tanh ? out.tanh() : out;
}

OnnxValue Dense::onnx(OnnxBuilder& graph, const OnnxValue& x) const {
  const OnnxValue out = linear.onnx(graph, x);
  return has_tanh ? graph("Tanh", {out}) : out;
}

}  // namespace cognate::nn
