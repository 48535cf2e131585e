#pragma once

#include <optional>

#include "kernels/matmul.h"
#include "nn/module.h"
#include "nn/onnx_builder.h"

namespace cognate::nn {

struct Linear {
  /// Adds scale * out * in to a frozen weight.
  struct Adapter {
    at::Tensor in;   // [rank, inputs]
    at::Tensor out;  // [outputs, rank]
    double scale;
  };

  /// Adds `name`.weight and `name`.bias to `module`, and an adapter if that has them. They start as PyTorch's do.
  static Linear add_to(Module& module, const std::string& name, int64_t inputs, int64_t outputs);
  /// The same with a bias that starts at zero, or with none.
  static Linear add_to(Module& module, const std::string& name, int64_t inputs, int64_t outputs, Init weight_init,
                       bool has_bias = true);

  at::Tensor operator()(const at::Tensor& x, kernels::Zeros zeros = kernels::Zeros::kFew) const;
  /// An export has merged any adapter.
  OnnxValue onnx(OnnxBuilder& graph, const OnnxValue& x) const;
  Tensors parameters() const;

  bool is_fixed() const { return fixed && fixed->has_value(); }
  int64_t inputs() const { return weight.size(1); }
  int64_t outputs() const { return weight.size(0); }

  at::Tensor weight;  // [outputs, inputs]
  at::Tensor bias;    // may be undefined
  std::optional<Adapter> adapter{};
  FixedSlot fixed{};
};

}  // namespace cognate::nn
