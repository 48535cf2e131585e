#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/grad_mode.h>

#include <string>
#include <vector>

#include "base/random.h"

namespace cognate::nn {

struct NamedTensor {
  std::string name;
  at::Tensor tensor;
};
using NamedTensors = std::vector<NamedTensor>;
using Tensors = std::vector<at::Tensor>;

/// Moves them in place, so that every holder follows. Those with no dimension are counts, and stay on the host.
void move_to(const NamedTensors& tensors, at::Device device);
Tensors tensors_of(const NamedTensors& named);
int64_t bytes_of(const NamedTensors& tensors);

/// The parameters of these blocks, in one list.
template <typename... Blocks>
Tensors parameters_of(const Blocks&... blocks) {
  Tensors all;
  for (const Tensors& some : {blocks.parameters()...}) all.insert(all.end(), some.begin(), some.end());
  return all;
}

/// How a parameter gets its first values.
struct Init {
  enum Kind { kConstant, kUniform, kNormal };

  static Init constant(double value) { return {kConstant, value}; }
  static Init uniform(double bound) { return {kUniform, bound}; }
  static Init normal(double deviation) { return {kNormal, deviation}; }

  Kind kind;
  double scale;
};

/// A set of named parameters. They hold no values until `initialize` or a loader fills them.
class Module {
 public:
  Module() = default;
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  virtual ~Module() = default;

  /// Blocks call this as they are made.
  at::Tensor add_parameter(std::string name, at::IntArrayRef shape, Init init);

  const NamedTensors& named_parameters() const { return parameters_; }
  Tensors parameters() const { return tensors_of(parameters_); }
  int64_t parameter_count() const;

  /// Fills the parameters whose names start with `prefix`. Each one's values depend on `random` and its name alone.
  void initialize(const Random& random, std::string_view prefix = "");

 private:
  NamedTensors parameters_;
  std::vector<Init> inits_;
};

}  // namespace cognate::nn
