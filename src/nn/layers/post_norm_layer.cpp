#include "nn/layers/post_norm_layer.h"

#include <algorithm>

namespace cognate::nn {

kernels::Hidden PostNormLayer::finish(at::Tensor mixed, kernels::Hidden x, const kernels::Dropout& dropout) const {
  const auto& [attention, feed_forward, first_norm, second_norm] = blocks_;
  x = first_norm(attention.output(std::exchange(mixed, {})), x.fp32, dropout.at(1));
  const uint32_t last_mask = feed_forward.inner_dropout ? 3 : 2;
  return second_norm(feed_forward(x.for_matmul, dropout.at(2)), x.fp32, dropout.at(last_mask));
}

kernels::Hidden PostNormLayer::forward(kernels::Hidden x, const Pass& pass, const kernels::Dropout& dropout) const {
  at::Tensor mixed = blocks_.attention.mix(x.for_matmul, pass, dropout.at(0));
  return finish(std::move(mixed), std::move(x), dropout);
}

kernels::Hidden PostNormLayer::forward_for(const at::Tensor& rows, kernels::Hidden x, const Pass& pass,
                                           const kernels::Dropout& dropout) const {
  return finish(blocks_.attention.mix(x.for_matmul, pass, dropout.at(0)).index_select(0, rows),
                kernels::Hidden(x.fp32.index_select(0, rows)), dropout.of_rows(rows));
}

Footprint PostNormLayer::footprint(const Compute& compute, double dropout_rate) const {
  const BlockBytes attention = blocks_.attention.footprint(compute, dropout_rate);
  const BlockBytes feed_forward = blocks_.feed_forward.footprint(compute, dropout_rate);
  // By the time of attention's backward pass, the CPU's pool can reuse the feed-forward block's inner states.
  const int64_t freed = compute.device.is_cpu() ? compute.matmul_bytes() * blocks_.feed_forward.inner_width() : 0;
  return {.kept = attention.kept + feed_forward.kept + 2 * blocks_.first_norm.footprint().kept,
          .boundary = kFloatBytes * output_width(),
          .scratch = std::max(feed_forward.scratch, attention.scratch - freed)};
}

void PostNormLayer::onnx(OnnxBuilder& graph, OnnxStates& states) const {
  const auto& [attention, feed_forward, first_norm, second_norm] = blocks_;
  OnnxValue& x = states.tokens;
  x = first_norm.onnx(graph, graph.add(x, attention.onnx(graph, x)));
  x = second_norm.onnx(graph, graph.add(x, feed_forward.onnx(graph, x)));
}

Tensors PostNormLayer::parameters() const {
  return parameters_of(blocks_.attention, blocks_.feed_forward, blocks_.first_norm, blocks_.second_norm);
}

}  // namespace cognate::nn
