#include "nn/layers/rotary_attention.h"

#include <ATen/ATen.h>

#include <cmath>

#include "nn/attention.h"

namespace cognate::nn {
namespace {

/// x [batch, length, heads, head width]
OnnxValue rotate_in_onnx(OnnxBuilder& graph, const OnnxValue& x, const at::Tensor& rates) {
  const OnnxValue angles =
      graph("Mul", {graph.unsqueeze(graph.cast(graph.positions(), "F32"), {1, 2}),
                    graph.reals({rates.const_data_ptr<float>(), static_cast<size_t>(rates.numel())})});
  const OnnxValue cosines = graph("Cos", {angles});
  const OnnxValue sines = graph("Sin", {angles});
  const OnnxBuilder::Names halves = graph.apply("Split", {x}, {{"axis", 3L}}, 2);
  const auto times = [&](size_t half, const OnnxValue& factors) { return graph("Mul", {halves[half], factors}); };
  return graph.concat(
      {graph("Sub", {times(0, cosines), times(1, sines)}), graph.add(times(1, cosines), times(0, sines))}, 3);
}

}  // namespace

at::Tensor RotaryAttention::mix(const at::Tensor& x, const Pass& pass, const kernels::Dropout& dropout) const {
  Tensors qkv;
  for (const Linear& projection : projections) qkv.push_back(projection(x));
  if (qkv.size() == 1) qkv = qkv[0].chunk(3, 1);
  for (size_t i = 0; i < 2; ++i) {
    if (!head_norms.empty()) qkv[i] = head_norms[i](qkv[i].reshape({-1, head_width()})).view(qkv[i].sizes());
    qkv[i] = kernels::rotate(qkv[i], pass.rotation(head_width(), theta)).to(qkv[2].scalar_type());
  }
  return kernels::attention(qkv[0], qkv[1], qkv[2], pass.attention_layout(heads, reach), dropout);
}

BlockBytes RotaryAttention::footprint(const Compute& compute, double dropout_rate) const {
  const int64_t element = compute.matmul_bytes();
  const int64_t queries = query_width();
  const int64_t turned = queries + key_width();
  const int64_t all = turned + key_width();
  const bool together = projections.size() == 1;
  const int64_t inputs = compute.is_mixed() ? std::ssize(projections) : 1;  // each keeps its own cast
  // Where the three come side by side, the values hold on to the queries and keys from before the turn.
  BlockBytes bytes{
      .kept = element * (inputs * output.outputs() + all + (together ? turned : 0) + queries) + kFloatBytes * heads,
      .scratch = element * (all + queries)};
  if (!head_norms.empty()) bytes.kept += kFloatBytes * (turned + turned / head_width());
  if (compute.device.is_cpu()) {
    if (compute.is_mixed()) bytes.scratch = kFloatBytes * (2 * all + 3 * queries);  // its loops work on fp32 copies
    return bytes;
  }
  bytes.scratch += kFloatBytes * 2 * queries;
  if (!head_norms.empty()) bytes.kept += kFloatBytes * turned;
  if (runs_flash_attention(compute, head_width())) return bytes;
  // The memory-efficient kernel gets a key for each head: three times over for a window, and padded with dropout.
  const int64_t copies = reach.window > 0 ? 7 : dropout_rate > 0 ? 5 : 2;
  const int64_t extra = element * (copies * queries - 2 * key_width());
  return {.kept = bytes.kept + extra, .scratch = bytes.scratch + 2 * extra};
}

OnnxValue RotaryAttention::onnx(OnnxBuilder& graph, const OnnxValue& x) const {
  OnnxBuilder::Names qkv;
  for (const Linear& projection : projections) qkv.push_back(projection.onnx(graph, x));
  if (qkv.size() == 1) qkv = graph.apply("Split", qkv, {{"axis", 2L}}, 3);
  OnnxBuilder::Sizes key_heads;
  for (int64_t head = 0; head < heads; ++head) key_heads.push_back(head / (query_width() / key_width()));
  for (size_t i = 0; i < qkv.size(); ++i) {
    OnnxValue& part = qkv[i];
    part = graph.reshape(part, {0, 0, (i == 0 ? query_width() : key_width()) / head_width(), head_width()});
    if (i < head_norms.size()) part = head_norms[i].onnx(graph, part);
    if (i < 2) part = rotate_in_onnx(graph, part, kernels::rotary_rates(head_width(), theta));
    if (i > 0 && key_width() < query_width()) part = graph("Gather", {part, graph.integers(key_heads)}, {{"axis", 2L}});
    part = graph.permute(part, i == 1 ? OnnxBuilder::Sizes{0, 2, 3, 1} : OnnxBuilder::Sizes{0, 2, 1, 3});
  }
  const OnnxValue scores = graph.times(graph("MatMul", {qkv[0], qkv[1]}), 1 / std::sqrt(head_width()));
  const OnnxValue mixed = graph("MatMul", {graph("Softmax", {graph.add(scores, graph.key_penalties(reach))}), qkv[2]});
  return output.onnx(graph, graph.reshape(graph.permute(mixed, {0, 2, 1, 3}), {0, 0, query_width()}));
}

Tensors RotaryAttention::parameters() const { return parameters_of(projections, output, head_norms); }

}  // namespace cognate::nn
