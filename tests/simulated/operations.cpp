// LibTorch's operations on the simulated device: the CPU's kernels, behind the checks that CUDA's make.

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

#include <algorithm>
#include <set>

#include "simulated/card.h"

namespace cognate::simulated {
namespace {

bool is_written(const c10::Argument& argument) {
  return argument.alias_info() != nullptr && argument.alias_info()->isWrite();
}

/// One call of an operation, whose arguments are on top of the stack.
class HostCall {
 public:
  HostCall(const c10::OperatorHandle& operation, torch::jit::Stack& stack)
      : operation_(operation),
        schema_(operation.schema()),
        name_(std::string_view(schema_.name()).substr(std::string_view("aten::").size())),
        stack_(stack),
        first_(stack.size() - schema_.arguments().size()),
        given_(stack.begin() + static_cast<ptrdiff_t>(first_), stack.end()) {}

  void run() {
    for (size_t i = 0; i < given_.size(); ++i) move_to_host(stack_[first_ + i], schema_.arguments()[i]);
    if (launches_kernel()) count_operation();
    if (waits_for_device()) synchronise();
    is_16_bit_product() ? multiply_in_fp32() : run_cpu_kernel();
    for (const auto& [tensor, host] : written_) follow_resize(tensor, host);
    for (size_t i = 0; i < schema_.returns().size(); ++i) move_to_device(stack_[first_ + i], schema_.returns()[i]);
  }

 private:
  void run_cpu_kernel() const { operation_.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &stack_); }

  bool is_16_bit_product() const {
    return (name_ == "mm" || name_ == "addmm" || name_ == "bmm") && written_.empty() && inputs_[0].element_size() == 2;
  }

  /// As tensor cores do, and far faster than most CPUs multiply 16 bits.
  void multiply_in_fp32() const {
    const at::ScalarType type = inputs_[0].scalar_type();
    TORCH_CHECK(type != at::kBFloat16 || settings().capability >= kernels::kAmpere, name_, ": this card has no bf16");
    for (c10::IValue& value : std::span(stack_).subspan(first_)) {
      if (!value.isTensor()) continue;
      TORCH_CHECK(value.toTensor().scalar_type() == type, name_, ": the types ", type, " and ",
                  value.toTensor().scalar_type(), " differ");
      value = value.toTensor().to(at::kFloat);
    }
    run_cpu_kernel();
    stack_.back() = stack_.back().toTensor().to(type);
  }

  bool launches_kernel() const {
    const bool is_view = !given_.empty() && schema_.arguments()[0].alias_info() != nullptr && written_.empty();
    return !is_view && !name_.starts_with("empty") && name_ != "resize_" && name_ != "_local_scalar_dense";
  }

  /// Its result, or the shape of that, is for the host to read.
  bool waits_for_device() const {
    static const std::set<std::string_view> always{
        "_local_scalar_dense", "equal", "nonzero", "masked_select", "bincount", "_unique", "_unique2",
        "unique_consecutive"};
    if (name_ == "repeat_interleave") return given_.back().isNone();
    return always.contains(name_) || is_indexed_by_mask_;
  }

  at::Tensor to_host(const at::Tensor& x, const c10::Argument& argument) {
    if (!x.defined()) return x;
    const bool may_be_scalar = x.dim() == 0 && !is_written(argument) && !name_.starts_with("_fused");
    if (x.is_cpu() && may_be_scalar) return x;
    TORCH_CHECK(x.is_cuda() && (inputs_.empty() || x.device() == inputs_[0].device()), name_,
                ": expected all tensors to be on the same GPU, but ", argument.name(), " is on ", x.device());
    inputs_.push_back(x);
    at::Tensor host = on_host(x);
    if (is_written(argument)) written_.emplace_back(x, host);
    return host;
  }

  void move_to_host(c10::IValue& value, const c10::Argument& argument) {
    if (value.isTensor()) {
      value = to_host(value.toTensor(), argument);
    } else if (value.isTensorList()) {
      std::vector<at::Tensor> all = value.toTensorVector();
      for (at::Tensor& x : all) x = to_host(x, argument);
      value = all;
    } else if (value.isOptionalTensorList()) {
      c10::List<std::optional<at::Tensor>> indices;
      for (const std::optional<at::Tensor>& x : value.toOptionalTensorVector()) {
        is_indexed_by_mask_ |= x && x->defined() && x->scalar_type() == at::kBool;
        indices.push_back(x ? std::optional(to_host(*x, argument)) : std::nullopt);
      }
      value = indices;
    } else if (value.isDevice()) {
      if (value.toDevice().has_index()) device_ = value.toDevice();
      value = at::Device(at::kCPU);
    }
  }

  void move_to_device(c10::IValue& value, const c10::Argument& result) const {
    const at::Device device = inputs_.empty() ? device_ : inputs_[0].device();
    if (is_written(result)) {
      const auto is_same = [&](const c10::Argument& one) {
        return is_written(one) && *one.alias_info() == *result.alias_info();
      };
      value = given_.at(std::ranges::find_if(schema_.arguments(), is_same) - schema_.arguments().begin());
    } else if (value.isTensor()) {
      value = on_device(value.toTensor(), device, inputs_);
    } else if (value.isTensorList()) {
      std::vector<at::Tensor> all = value.toTensorVector();
      for (at::Tensor& x : all) x = on_device(x, device, inputs_);
      value = all;
    }
  }

  const c10::OperatorHandle& operation_;
  const c10::FunctionSchema& schema_;
  std::string_view name_;
  torch::jit::Stack& stack_;
  size_t first_;
  std::vector<c10::IValue> given_;
  std::vector<at::Tensor> inputs_;
  std::vector<std::pair<at::Tensor, at::Tensor>> written_;  // each with its twin on the host
  at::Device device_ = current_device();
  bool is_indexed_by_mask_ = false;
};

void run_on_host(const c10::OperatorHandle& operation, torch::jit::Stack* stack) { HostCall(operation, *stack).run(); }

/// Between host and device it blocks, unless it is asked not to and the host's memory is pinned.
at::Tensor& copy_across(at::Tensor& to, const at::Tensor& from, bool non_blocking) {
  count_operation();
  const at::Tensor target = to.is_cuda() ? on_host(to) : to;
  const at::Tensor source = from.is_cuda() ? on_host(from) : from;
  const bool blocks = to.is_cuda() != from.is_cuda() && !(non_blocking && is_pinned(to.is_cuda() ? from : to));
  if (blocks) synchronise();
  if (blocks || to.is_cuda()) {
    target.copy_(source);
  } else {
    target.fill_(-1);
    at_next_synchronisation([target = target.tensor_data(), copy = source.clone()] { target.copy_(copy); });
  }
  return to;
}

/// The `_foreach` operations have no CPU kernel of their own, but on a GPU each is one call.
bool runs_on_host(const c10::OperatorHandle& operation) {
  const std::string& name = operation.operator_name().name;
  return name.starts_with("aten::") && !operation.hasKernelForDispatchKey(c10::DispatchKey::CUDA) &&
         (operation.hasKernelForDispatchKey(c10::DispatchKey::CPU) || name.starts_with("aten::_foreach"));
}

}  // namespace

TORCH_LIBRARY_IMPL(aten, CUDA, library) {
  library.impl("copy_", copy_across);
  for (const c10::OperatorName& name : c10::Dispatcher::singleton().getAllOpNames()) {
    const std::optional<c10::OperatorHandle> operation = c10::Dispatcher::singleton().findSchema(name);
    if (!operation || !runs_on_host(*operation)) continue;
    library.impl(c10::toString(name).c_str(), torch::CppFunction::makeFromBoxedFunction<run_on_host>());
  }
}

}  // namespace cognate::simulated
