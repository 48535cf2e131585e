#include "nn/layers/gated_layer.h"

#include <algorithm>

namespace cognate::nn {

at::Tensor GatedLayer::mix(const kernels::Hidden& x, const Pass& pass, const kernels::Dropout& dropout) const {
  const bool is_normed = blocks_.norms_first && blocks_.first_norm;
  return blocks_.attention.mix(is_normed ? (*blocks_.first_norm)(x.fp32) : x.for_matmul, pass, dropout.at(0));
}

kernels::Hidden GatedLayer::finish(const at::Tensor& mixed, const at::Tensor& residual,
                                   const kernels::Dropout& dropout) const {
  const auto& [attention, feed_forward, first_norm, second_norm, norms_first] = blocks_;
  if (!norms_first) {
    const kernels::Hidden x = first_norm.value()(attention.output(mixed), residual, dropout.at(1));
    return second_norm(feed_forward(x.for_matmul), x.fp32, dropout.at(2));
  }
  const at::Tensor x = kernels::dropout_add(attention.output(mixed), residual, dropout.at(1));
  return kernels::Hidden(kernels::dropout_add(feed_forward(second_norm(x)), x, dropout.at(2)));
}

kernels::Hidden GatedLayer::forward(kernels::Hidden x, const Pass& pass, const kernels::Dropout& dropout) const {
  return finish(mix(x, pass, dropout), x.fp32, dropout);
}

kernels::Hidden GatedLayer::forward_for(const at::Tensor& rows, kernels::Hidden x, const Pass& pass,
                                        const kernels::Dropout& dropout) const {
  return finish(mix(x, pass, dropout).index_select(0, rows), x.fp32.index_select(0, rows), dropout.of_rows(rows));
}

Footprint GatedLayer::footprint(const Compute& compute, double dropout_rate) const {
  const RotaryAttention& attention = blocks_.attention;
  const BlockBytes first = attention.footprint(compute, dropout_rate);
  const BlockBytes second = blocks_.feed_forward.footprint(compute);
  const int64_t residual = kFloatBytes * output_width();  // its gradient waits while a block's is worked out
  constexpr int64_t kMostAdapters = 7;
  const int64_t thin =
      attention.output.adapter ? kMostAdapters * compute.matmul_bytes() * attention.output.adapter->in.size(0) : 0;
  // The layers share their angles, of up to two bases, and on a GPU a window's mask.
  constexpr int64_t kBytesPerKeyOfWindow = 3 * (kFloatBytes + 2);
  const int64_t mask = compute.device.is_cuda() ? kBytesPerKeyOfWindow * attention.reach.window : 0;
  return {.kept = first.kept + second.kept + 2 * blocks_.second_norm.footprint().kept + thin,
          .boundary = residual,
          .scratch = residual + std::max(second.scratch, first.scratch - second.kept),
          .outside = 2 * kFloatBytes * attention.head_width() + mask};
}

int64_t GatedLayer::attended_pairs(int64_t tokens) const {
  const auto [causal, window] = blocks_.attention.reach;
  if (causal) return tokens * (tokens + 1) / 2;
  const int64_t beyond = window > 0 ? std::max<int64_t>(0, tokens - window - 1) : 0;
  return tokens * tokens - beyond * (beyond + 1);
}

void GatedLayer::onnx(OnnxBuilder& graph, OnnxStates& states) const {
  OnnxValue& x = states.tokens;
  const auto run = [&](const auto& block, const std::optional<LayerNorm>& norm) {
    const auto normal = [&](bool is_due) { return norm && is_due ? norm->onnx(graph, x) : x; };
    x = graph.add(x, block.onnx(graph, normal(blocks_.norms_first)));
    x = normal(!blocks_.norms_first);
  };
  run(blocks_.attention, blocks_.first_norm);
  run(blocks_.feed_forward, blocks_.second_norm);
}

Tensors GatedLayer::parameters() const {
  const auto& [attention, feed_forward, first_norm, second_norm, norms_first] = blocks_;
  return first_norm ? parameters_of(attention, feed_forward, *first_norm, second_norm)
                    : parameters_of(attention, feed_forward, second_norm);
}

}  // namespace cognate::nn
