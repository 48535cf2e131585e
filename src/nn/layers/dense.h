#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "nn/linear.h"

namespace cognate::nn {

/// A linear layer and an activation after the pooling: the Dense module of sentence-transformers.
struct Dense {
  struct Shape {
    /// From text such as "256 tanh" or "768 linear unbiased".
    static std::optional<Shape> parse(std::string_view text);
    std::string to_text() const;

    int64_t width;
    bool has_tanh;
    bool has_bias;
  };

  /// Its parameters get no adapter.
  static Dense add_to(Module& module, const std::string& name, int64_t inputs, const Shape& shape);

  /// In fp32.
  at::Tensor operator()(const at::Tensor& x) const;
  OnnxValue onnx(OnnxBuilder& graph, const OnnxValue& x) const;

  Linear linear;
  bool has_tanh;
};

}  // namespace cognate::nn
