#pragma once

#include <optional>

#include "nn/layers/gated_feed_forward.h"
#include "nn/layers/layer.h"
#include "nn/layers/rotary_attention.h"

namespace cognate::nn {

/// Rotary attention and a gated feed-forward block, each with a residual and a norm.
class GatedLayer final : public Layer {
 public:
  struct Blocks {
    RotaryAttention attention;
    GatedFeedForward feed_forward;
    std::optional<LayerNorm> first_norm;  // only one that comes before its block can be left out
    LayerNorm second_norm;
    bool norms_first = true;  // before their blocks, or else after the residuals
  };

  explicit GatedLayer(Blocks blocks) : blocks_(std::move(blocks)) {}

  kernels::Hidden forward(kernels::Hidden x, const Pass& pass, const kernels::Dropout& dropout) const override;
  kernels::Hidden forward_for(const at::Tensor& rows, kernels::Hidden x, const Pass& pass,
                              const kernels::Dropout& dropout) const override;
  Footprint footprint(const Compute& compute, double dropout_rate) const override;
  void onnx(OnnxBuilder& graph, OnnxStates& states) const override;
  Tensors parameters() const override;
  int64_t output_width() const override { return blocks_.second_norm.width(); }
  int64_t window() const override { return blocks_.attention.reach.window; }
  int64_t pair_multiplications() const override { return 2 * blocks_.attention.query_width(); }
  int64_t attended_pairs(int64_t tokens) const override;

 private:
  at::Tensor mix(const kernels::Hidden& x, const Pass& pass, const kernels::Dropout& dropout) const;
  /// All that follows attention's mix, in which no token needs another.
  kernels::Hidden finish(const at::Tensor& mixed, const at::Tensor& residual, const kernels::Dropout& dropout) const;

  Blocks blocks_;
};

}  // namespace cognate::nn
