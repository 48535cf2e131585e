#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/grad_mode.h>

#include <string>
#include <vector>

#include "base/random.h"
#include "kernels/norm.h"

namespace cognate::models {

struct NamedTensor {
  std::string name;
  at::Tensor tensor;
};
using NamedTensors = std::vector<NamedTensor>;

/// Moves them in place, so that every holder follows. Those with no dimension are counts, and stay on the host.
void move_to(const NamedTensors& tensors, at::Device device);
std::vector<at::Tensor> tensors_of(const NamedTensors& named);
int64_t bytes_of(const NamedTensors& tensors);

/// How a parameter starts.
struct Start {
  enum Kind { kConstant, kUniform, kNormal };
  Kind kind;
  double scale;  // the value, the bound or the standard deviation
};

struct Linear {
  at::Tensor weight;
  at::Tensor bias;
  at::Tensor operator()(const at::Tensor& x) const;
};

struct LayerNorm {
  at::Tensor weight;
  at::Tensor bias;
  double eps = 1e-5;
  at::Tensor operator()(const at::Tensor& x) const;
  /// Of dropout(x) + residual.
  kernels::Hidden operator()(const at::Tensor& x, const at::Tensor& residual, const kernels::Dropout& noise) const;
};

/// Those of PyTorch's MultiheadAttention.
struct AttentionWeights {
  Linear qkv;
  Linear mix;
};

/// `name` is one of `model.activation`'s values. It may overwrite `x`.
at::Tensor activate(const at::Tensor& x, std::string_view name);

/// A set of named parameters. They hold no values until `initialize` or a loader fills them.
class Module {
 public:
  Module() = default;
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  virtual ~Module() = default;

  const NamedTensors& named_parameters() const { return parameters_; }
  std::vector<at::Tensor> parameters() const { return tensors_of(parameters_); }
  int64_t parameter_count() const;
  /// Each parameter's values depend on `random` and its name alone. It fills those whose names start so.
  void initialize(const Random& random, std::string_view prefix = "");

 protected:
  at::Tensor add(std::string name, at::IntArrayRef shape, Start start);
  // These start as PyTorch's layers do.
  Linear add_linear(const std::string& name, int64_t inputs, int64_t outputs);
  AttentionWeights add_attention(const std::string& name, int64_t width);
  LayerNorm add_layer_norm(const std::string& name, int64_t width, double eps = LayerNorm().eps);

 private:
  NamedTensors parameters_;
  std::vector<Start> starts_;
};

}  // namespace cognate::models
