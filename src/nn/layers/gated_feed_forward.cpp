#include "nn/layers/gated_feed_forward.h"

#include <ATen/ATen.h>

#include "kernels/gated/gate.h"

namespace cognate::nn {
namespace {

std::optional<kernels::Gating> gating_of(const Activation& activation) {
  if (activation.name == "gelu") return kernels::Gating::kGelu;
  if (activation.name == "silu") return kernels::Gating::kSilu;
  return std::nullopt;
}

}  // namespace

at::Tensor GatedFeedForward::operator()(const at::Tensor& x) const {
  Tensors parts;
  for (const Linear& expansion : expansions) parts.push_back(expansion(x));
  if (const auto gating = gating_of(activation)) return contract(kernels::gate(parts, *gating));
  if (parts.size() == 1) parts = parts[0].chunk(2, 1);
  return contract(activation(parts[0]) * parts[1]);
}

BlockBytes GatedFeedForward::footprint(const Compute& compute) const {
  const int64_t element = compute.matmul_bytes();
  const int64_t inner = contract.inputs();
  const bool fused = gating_of(activation) && compute.device.is_cpu() && !compute.is_mixed();
  const int64_t inputs = compute.is_mixed() ? std::ssize(expansions) : 1;  // each keeps its own cast
  // The gates, the values and their product; without the fused kernel, the opened gates too.
  return {.kept = element * (inputs * contract.outputs() + (fused ? 3 : 4) * inner),
          .scratch = (compute.device.is_cpu() ? kFloatBytes : element) * 2 * inner};
}

OnnxValue GatedFeedForward::onnx(OnnxBuilder& graph, const OnnxValue& x) const {
  OnnxBuilder::Names parts;
  for (const Linear& expansion : expansions) parts.push_back(expansion.onnx(graph, x));
  if (parts.size() == 1) parts = graph.apply("Split", parts, {{"axis", 2L}}, 2);
  return contract.onnx(graph, graph("Mul", {activation.onnx(graph, parts[0]), parts[1]}));
}

}  // namespace cognate::nn
