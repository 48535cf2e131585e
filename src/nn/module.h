#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/grad_mode.h>

#include <memory>
#include <string>
#include <vector>

#include "base/random.h"
#include "kernels/packed/fixed_weight.h"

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
/// That very tensor.
bool holds(const Tensors& tensors, const at::Tensor& one);
int64_t bytes_of(const NamedTensors& tensors);

template <typename Block>
void append_parameters(Tensors& all, const Block& block) {
  for (const at::Tensor& parameter : block.parameters()) all.push_back(parameter);
}
template <typename Block>
void append_parameters(Tensors& all, const std::vector<Block>& blocks) {
  for (const Block& block : blocks) append_parameters(all, block);
}

/// The parameters of these blocks, or lists of blocks, in one list.
template <typename... Blocks>
Tensors parameters_of(const Blocks&... blocks) {
  Tensors all;
  (append_parameters(all, blocks), ...);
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

class Module;

/// Low-rank adaptation (LoRA): a module's weights are frozen, and each linear layer gets two thin matrices to train.
struct Adaptation {
  int64_t rank = 0;  // 0 for none
  double scale = 1;
  at::ScalarType matrix_type = at::kFloat;  // of the frozen weights; vectors are fp32
  const Module* twin = nullptr;             // of the same shape, whose frozen weights are shared
};

/// What follows a linear layer's name in those of its two thin matrices, as in PEFT.
constexpr std::string_view kAdapterIn = ".lora_A.weight";
constexpr std::string_view kAdapterOut = ".lora_B.weight";
inline bool is_adapter(std::string_view name) { return name.ends_with(kAdapterIn) || name.ends_with(kAdapterOut); }

/// Shared by a linear layer and its module, which fills it once the weight no longer changes.
using FixedSlot = std::shared_ptr<std::optional<kernels::FixedWeight>>;

/// A set of named parameters. They hold no values until `initialize` or a loader fills them.
class Module {
 public:
  explicit Module(Adaptation adaptation = {}) : adaptation_(adaptation) {}
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  virtual ~Module() = default;

  /// Blocks call this as they are made.
  at::Tensor add_parameter(std::string name, at::IntArrayRef shape, Init init);

  /// One that an adaptation does not freeze.
  at::Tensor add_trained_parameter(std::string name, at::IntArrayRef shape, Init init);
  FixedSlot add_linear_weight(const at::Tensor& weight);
  /// For the parameters that are added now.
  const Adaptation& adaptation() const { return adaptation_; }

  /// All but the frozen ones.
  const NamedTensors& named_parameters() const { return parameters_; }
  const NamedTensors& frozen() const { return frozen_; }
  Tensors parameters() const { return tensors_of(parameters_); }
  /// With the frozen ones.
  int64_t parameter_count() const;

  /// Fills the parameters whose names start with `prefix`. Each one's values depend on `random` and its name alone.
  void initialize(const Random& random, std::string_view prefix = "");

 protected:
  struct LinearWeight {
    at::Tensor weight;
    FixedSlot fixed;
  };

  void end_adaptation() { adaptation_ = {}; }
  const std::vector<LinearWeight>& linear_weights() const { return linear_weights_; }

 private:
  Adaptation adaptation_;
  NamedTensors frozen_;
  NamedTensors parameters_;
  std::vector<Init> inits_;
  std::vector<LinearWeight> linear_weights_;
};

}  // namespace cognate::nn
