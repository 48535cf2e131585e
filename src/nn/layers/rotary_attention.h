#pragma once

#include <optional>
#include <vector>

#include "nn/linear.h"
#include "nn/norm.h"
#include "nn/pass.h"

namespace cognate::nn {

/// Multi-head attention of each sequence to itself, in which queries and keys are turned by their positions.
struct RotaryAttention {
  /// From x [tokens, width] to the input of `output`. `dropout` is of the attention weights.
  at::Tensor mix(const at::Tensor& x, const Pass& pass, const kernels::Dropout& dropout) const;
  BlockBytes footprint(const Compute& compute, double dropout_rate) const;
  OnnxValue onnx(OnnxBuilder& graph, const OnnxValue& x) const;
  Tensors parameters() const;

  /// Of all the queries' heads, and of all the keys'.
  int64_t query_width() const { return output.inputs(); }
  int64_t key_width() const { return projections.size() == 1 ? query_width() : projections[1].outputs(); }
  int64_t head_width() const { return query_width() / heads; }

  /// One layer that gives queries, keys and values side by side, or three. Then keys and values may have fewer heads.
  std::vector<Linear> projections;
  Linear output;
  int64_t heads;
  double theta;  // the base of the angles
  Reach reach{};
  std::vector<LayerNorm> head_norms{};  // none, or one for the queries' heads and one for the keys'
};

}  // namespace cognate::nn
