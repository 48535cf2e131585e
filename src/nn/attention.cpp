#include "nn/attention.h"

#include <ATen/ATen.h>

#include <cmath>

#include "kernels/cuda/attention.h"

namespace cognate::nn {

bool runs_flash_attention(const Compute& compute, int64_t head_width) {
  return compute.allows_flash_attention &&
         kernels::cuda::choose_attention_kernel(compute.gpu_capability, compute.precision, head_width) ==
             kernels::cuda::AttentionKernel::kFlash;
}

SelfAttention SelfAttention::add_to(Module& module, const std::string& name, int64_t width, int64_t heads) {
  const Init xavier = Init::uniform(std::sqrt(1.5 / static_cast<double>(width)));
  Linear together{module.add_parameter(name + ".in_proj_weight", {3 * width, width}, xavier),
                  module.add_parameter(name + ".in_proj_bias", {3 * width}, Init::constant(0))};
  together.fixed = module.add_linear_weight(together.weight);
  return {
      {together}, Linear::add_to(module, name + ".out_proj", width, width, Init::uniform(1 / std::sqrt(width))), heads};
}

Tensors SelfAttention::project(const at::Tensor& x) const {
  if (projections.size() == 1) return projections[0](x).chunk(3, 1);
  if (x.is_cpu() || output.adapter || output.is_fixed())
    return {projections[0](x), projections[1](x), projections[2](x)};
  // A GPU is faster with one matrix multiplication than with three.
  const Linear together{at::cat({projections[0].weight, projections[1].weight, projections[2].weight}),
                        at::cat({projections[0].bias, projections[1].bias, projections[2].bias})};
  return together(x).chunk(3, 1);
}

at::Tensor SelfAttention::mix(const at::Tensor& x, const Pass& pass, const kernels::Dropout& dropout) const {
  const Tensors qkv = project(x);
  return kernels::attention(qkv[0], pass.attended_rows(qkv[1]), pass.attended_rows(qkv[2]),
                            pass.attention_layout(heads), dropout);
}

BlockBytes SelfAttention::footprint(const Compute& compute, double dropout_rate) const {
  const int64_t vector = compute.matmul_bytes() * width();
  constexpr int64_t kVectorsKept = 5;  // its input, the queries, keys and values, and their mix
  const int64_t softmax_statistics = kFloatBytes * heads;
  BlockBytes bytes{.kept = kVectorsKept * vector + softmax_statistics};
  if (skips_tokens) bytes.kept += 2 * vector;  // the keys and values of the others
  if (compute.device.is_cpu()) {
    // Each projection keeps its own cast of the input, and the CPU's loops work on fp32 copies.
    if (compute.is_mixed()) bytes.kept += (std::ssize(projections) - 1) * vector;
    const int64_t fp32_vectors = compute.is_mixed() ? 7 : 2;
    bytes.scratch = fp32_vectors * kFloatBytes * width();
  } else if (dropout_rate > 0 && !runs_flash_attention(compute, width() / heads)) {
    // With dropout, the memory-efficient kernel works on padded copies.
    // Padding adds about half to the queries, keys and values, and the mix is kept both with it and without.
    constexpr int64_t kKeptForPadding = 3;
    constexpr int64_t kPaddedScratch = 12;
    constexpr int64_t kPaddedScratchInFp32 = 4;
    bytes.kept += kKeptForPadding * vector;
    bytes.scratch = kPaddedScratch * vector + kPaddedScratchInFp32 * kFloatBytes * width();
  }
  return bytes;
}

OnnxValue SelfAttention::onnx(OnnxBuilder& graph, const OnnxValue& x) const {
  OnnxBuilder::Names qkv;
  for (const Linear& projection : projections) qkv.push_back(projection.onnx(graph, x));
  if (qkv.size() == 1) qkv = graph.apply("Split", qkv, {{"axis", 2L}}, 3);
  const int64_t head_width = width() / heads;
  const auto by_head = [&](const OnnxValue& part, const OnnxBuilder::Sizes& order) {
    return graph.permute(graph.reshape(part, {0, 0, heads, head_width}), order);
  };
  const OnnxValue products = graph("MatMul", {by_head(qkv[0], {0, 2, 1, 3}), by_head(qkv[1], {0, 2, 3, 1})});
  // onnxruntime's optimiser would take a Mul for the mask's.
  const OnnxValue scores = graph("Div", {products, graph.real(std::sqrt(static_cast<float>(head_width)))});
  const OnnxValue weights = graph("Softmax", {graph.add(scores, graph.key_penalties())});
  const OnnxValue mixed = graph("MatMul", {weights, by_head(qkv[2], {0, 2, 1, 3})});
  return output.onnx(graph, graph.reshape(graph.permute(mixed, {0, 2, 1, 3}), {0, 0, width()}));
}

Tensors SelfAttention::parameters() const { return parameters_of(projections, output); }

}  // namespace cognate::nn
