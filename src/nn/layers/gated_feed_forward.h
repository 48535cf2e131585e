#pragma once

#include <vector>

#include "nn/feed_forward.h"

namespace cognate::nn {

/// contract(activation(gates) * values), where the gates and the values are linear in the input.
struct GatedFeedForward {
  /// x [tokens, width]
  at::Tensor operator()(const at::Tensor& x) const;
  BlockBytes footprint(const Compute& compute) const;
  OnnxValue onnx(OnnxBuilder& graph, const OnnxValue& x) const;
  Tensors parameters() const { return parameters_of(expansions, contract); }

  /// One layer that gives the gates and the values side by side, or two.
  std::vector<Linear> expansions;
  Linear contract;
  Activation activation;
};

}  // namespace cognate::nn
