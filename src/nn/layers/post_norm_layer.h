#pragma once

#include "nn/attention.h"
#include "nn/feed_forward.h"
#include "nn/layers/layer.h"
#include "nn/norm.h"

namespace cognate::nn {

/// The original Transformer's layer: attention and a feed-forward block, each followed by its residual and a norm.
class PostNormLayer final : public Layer {
 public:
  struct Blocks {
    SelfAttention attention;
    FeedForward feed_forward;
    LayerNorm first_norm;
    LayerNorm second_norm;
  };

  explicit PostNormLayer(Blocks blocks) : blocks_(std::move(blocks)) {}

  kernels::Hidden forward(kernels::Hidden x, const Pass& pass, const kernels::Dropout& dropout) const override;
  kernels::Hidden forward_for(const at::Tensor& rows, kernels::Hidden x, const Pass& pass,
                              const kernels::Dropout& dropout) const override;
  Footprint footprint(const Compute& compute, double dropout_rate) const override;
  void onnx(OnnxBuilder& graph, OnnxStates& states) const override;
  Tensors parameters() const override;
  int64_t output_width() const override { return blocks_.attention.width(); }
  int64_t pair_multiplications() const override { return blocks_.attention.pair_multiplications(); }

 private:
  /// All that follows attention's mix, in which no token needs another.
  kernels::Hidden finish(at::Tensor mixed, kernels::Hidden x, const kernels::Dropout& dropout) const;

  Blocks blocks_;
};

}  // namespace cognate::nn
