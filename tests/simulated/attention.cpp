// Stand-ins for flash attention and the memory-efficient kernel. The limits are those in PyTorch's
// aten/src/ATen/native/transformers/cuda: flash_api.cpp, attention.cu, attention_backward.cu and the two kernels'
// headers.

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

#include <cmath>

#include "simulated/attention_math.h"
#include "simulated/card.h"

namespace cognate::simulated {
namespace {

/// By name, since LibTorch's versions add arguments.
class NamedArguments {
 public:
  NamedArguments(const c10::OperatorHandle& operation, torch::jit::Stack& stack)
      : schema_(operation.schema()), values_(torch::jit::pop(stack, schema_.arguments().size())) {}

  /// None for one that this version lacks.
  c10::IValue operator[](const char* name) const {
    const std::optional<int> index = schema_.argumentIndexWithName(name);
    return index ? values_[*index] : c10::IValue();
  }
  at::Tensor tensor(const char* name) const { return (*this)[name].isNone() ? at::Tensor() : (*this)[name].toTensor(); }
  int64_t number(const char* name, int64_t otherwise) const {
    return (*this)[name].isNone() ? otherwise : (*this)[name].toInt();
  }
  bool is_backward() const { return schema_.name().ends_with("backward"); }

  void refuse(std::initializer_list<const char*> names) const {
    for (const char* name : names) TORCH_CHECK(!tensor(name).defined(), name, " is not simulated");
  }

 private:
  const c10::FunctionSchema& schema_;
  std::vector<c10::IValue> values_;
};

/// Both kernels load 16 bytes at a time. Before Volta, and for fp32 before Ampere, the efficient one loads elements.
void check_alignment(const at::Tensor& x, const char* name) {
  const int capability = settings().capability;
  const bool wide_loads = capability >= (x.scalar_type() == at::kFloat ? kernels::kAmpere : kernels::kVolta);
  const int64_t alignment = wide_loads ? 16 / x.element_size() : 1;
  TORCH_CHECK(x.stride(-1) == 1, name, " must have a contiguous last dimension");
  TORCH_CHECK(x.storage_offset() % alignment == 0, name, " is not correctly aligned");
  for (int64_t dimension = 0; dimension + 1 < x.dim(); ++dimension) {
    TORCH_CHECK(x.size(dimension) == 1 || x.stride(dimension) % alignment == 0, name, " is not correctly aligned");
  }
}

at::Tensor as_rows(const at::Tensor& x) { return on_host(x).flatten(0, -3); }

/// From `offsets`, or else those of the dense batch x [sequences, rows, heads, width].
std::vector<int64_t> starts_of(const at::Tensor& x, const at::Tensor& offsets, int64_t longest) {
  at::Tensor starts = at::arange(x.size(0) + 1) * x.size(1);
  if (offsets.defined()) {
    TORCH_CHECK(offsets.scalar_type() == at::kInt && offsets.dim() == 1 && offsets.is_contiguous(),
                "offsets must be int32");
    starts = on_host(offsets).to(at::kLong);
    // The real kernels do not check these, and read or leave the wrong rows.
    TORCH_CHECK(starts[-1].item<int64_t>() == x.size(-3), "the offsets do not end with the rows");
    TORCH_CHECK(starts.diff().max().item<int64_t>() <= longest, "a sequence is longer than the stated maximum");
  }
  constexpr int64_t kLargestGrid = 65535;
  TORCH_CHECK(starts.size(0) - 1 <= kLargestGrid, "CUDA error: invalid configuration argument");
  return {starts.const_data_ptr<int64_t>(), starts.const_data_ptr<int64_t>() + starts.numel()};
}

/// What the two kernels share.
AttentionProblem read_problem(const NamedArguments& given) {
  const at::Tensor query = given.tensor("query");
  for (const char* name : {"query", "key", "value"}) {
    TORCH_CHECK(given.tensor(name).dtype() == query.dtype(), "query, key and value must have the same dtype");
    check_alignment(given.tensor(name), name);
  }
  TORCH_CHECK(query.size(-1) == given.tensor("key").size(-1), "query and key must have the same head width");
  AttentionProblem problem;
  problem.q = as_rows(query);
  problem.k = as_rows(given.tensor("key"));
  problem.v = as_rows(given.tensor("value"));
  problem.scale = given["scale"].isNone() ? 1 / std::sqrt(query.size(-1)) : given["scale"].toDouble();
  problem.dropout = given["dropout_p"].toDouble();
  count_attention_call();
  return problem;
}

AttentionProblem read_flash_problem(const NamedArguments& given) {
  constexpr int64_t kWidestHead = 256;
  constexpr int64_t kWidestHeadInSmallSharedMemory = 192;
  const int capability = settings().capability;
  const at::Tensor query = given.tensor("query");
  const at::Tensor offsets = given.tensor("cum_seq_q");
  const int64_t width = query.size(-1);
  TORCH_CHECK(capability >= kernels::kAmpere, "FlashAttention only supports Ampere GPUs or newer");
  TORCH_CHECK(query.element_size() == 2, "FlashAttention only supports fp16 and bf16");
  TORCH_CHECK(query.dim() == (offsets.defined() ? 3 : 4), "FlashAttention got a query of ", query.sizes());
  TORCH_CHECK(width % 8 == 0 && width <= kWidestHead, "FlashAttention needs a head width of at most 256, in eights");
  TORCH_CHECK(!given.is_backward() || width <= kWidestHeadInSmallSharedMemory || capability == 80 || capability == 90,
              "FlashAttention's backward pass for such wide heads needs an A100 or H100");
  TORCH_CHECK(query.size(-2) % given.tensor("key").size(-2) == 0, "the keys' heads must divide the queries'");
  given.refuse({"seqused_k", "alibi_slopes", "block_table"});
  AttentionProblem problem = read_problem(given);
  problem.query_starts = starts_of(query, offsets, given["max_q"].toInt());
  problem.key_starts = starts_of(given.tensor("key"), given.tensor("cum_seq_k"), given["max_k"].toInt());
  if (const int64_t left = given.number("window_size_left", -1); left >= 0) problem.left = left;
  if (const int64_t right = given.number("window_size_right", -1); right >= 0) problem.right = right;
  if (given["is_causal"].toBool()) problem.right = 0;
  return problem;
}

AttentionProblem read_efficient_problem(const NamedArguments& given) {
  enum MaskType { kNone, kCausalFromTopLeft, kCausalFromBottomRight };
  const at::Tensor query = given.tensor("query");
  const at::Tensor key = given.tensor("key");
  const at::Tensor offsets = given.tensor("cu_seqlens_q");
  const int64_t mask = given["custom_mask_type"].toInt();
  TORCH_CHECK(query.scalar_type() != at::kDouble &&
                  (query.scalar_type() != at::kBFloat16 || settings().capability >= kernels::kAmpere),
              "cutlassF: no kernel found to launch!");
  TORCH_CHECK(query.dim() == 4 && key.dim() == 4 && query.size(0) == key.size(0) && query.size(2) == key.size(2),
              "query and key must be [batch, rows, heads, width], with the same batch and heads");
  TORCH_CHECK(!offsets.defined() || query.size(0) == 1, "cu_seqlen only supports batch_size=1");
  TORCH_CHECK(mask >= kNone && mask <= kCausalFromBottomRight, "invalid value for `custom_mask_type`");
  given.refuse({"seqlen_k"});
  AttentionProblem problem = read_problem(given);
  problem.query_starts = starts_of(query, offsets, given.number("max_seqlen_q", 0));
  problem.key_starts = starts_of(key, given.tensor("cu_seqlens_k"), given.number("max_seqlen_k", 0));
  problem.from_end = mask == kCausalFromBottomRight;
  if (mask != kNone) problem.right = 0;
  if (const int64_t window = given.number("window_size", 0); window > 0) {
    TORCH_CHECK(mask != kNone, "a window needs a causal mask");
    problem.left = window - 1;
  }
  if (const at::Tensor bias = given.tensor("bias"); bias.defined()) {
    TORCH_CHECK(!offsets.defined(), "cu seqlen + bias not supported");
    TORCH_CHECK(bias.dtype() == query.dtype(), "invalid dtype for bias - should match query's dtype");
    TORCH_CHECK(bias.sizes() == at::IntArrayRef({query.size(0), query.size(2), query.size(1), key.size(1)}),
                "attn_bias: wrong shape");
    check_alignment(bias, "attn_bias");
    problem.bias = on_host(bias);
  }
  return problem;
}

int64_t draw_seed() {
  return at::randint(INT32_MAX, {}, at::globalContext().defaultGenerator(at::kCUDA), at::kLong).item<int64_t>();
}

/// Pushes the output, and room for the softmax's sums.
void push_output(torch::jit::Stack& stack, const NamedArguments& given, const AttentionProblem& problem,
                 bool with_sums) {
  const at::Tensor query = given.tensor("query");
  std::vector<int64_t> shape = query.sizes().vec();
  shape.back() = problem.v.size(2);
  torch::jit::push(stack, on_device(attend(problem).view(shape), query.device()),
                   on_device(at::zeros({with_sums ? problem.q.size(0) : 0, problem.q.size(1)}), query.device()));
}

void push_gradients(torch::jit::Stack& stack, const NamedArguments& given, const AttentionProblem& problem,
                    const at::Tensor& grad_out) {
  TORCH_CHECK(given.tensor("logsumexp").numel() > 0, "the forward pass did not compute logsumexp");
  TORCH_CHECK(grad_out.dtype() == problem.q.dtype(), "query and dout must have the same dtype");
  const std::array<at::Tensor, 3> grads = attend_backward(problem, as_rows(grad_out));
  size_t next = 0;
  for (const char* name : {"query", "key", "value"}) {
    stack.emplace_back(on_device(grads[next++].view(given.tensor(name).sizes()), grad_out.device()));
  }
}

void flash_forward(const c10::OperatorHandle& operation, torch::jit::Stack* stack) {
  const NamedArguments given(operation, *stack);
  AttentionProblem problem = read_flash_problem(given);
  problem.seed = draw_seed();
  push_output(*stack, given, problem, /*with_sums=*/true);
  const auto there = [&](const at::Tensor& x) { return on_device(x, given.tensor("query").device()); };
  torch::jit::push(*stack, there(at::tensor(problem.seed)), there(at::empty({0})), there(at::empty({0})));
}

void flash_backward(const c10::OperatorHandle& operation, torch::jit::Stack* stack) {
  const NamedArguments given(operation, *stack);
  AttentionProblem problem = read_flash_problem(given);
  problem.seed = on_host(given.tensor("rng_state")).item<int64_t>();
  push_gradients(*stack, given, problem, given.tensor("grad_out"));
}

void efficient_forward(const c10::OperatorHandle& operation, torch::jit::Stack* stack) {
  const NamedArguments given(operation, *stack);
  AttentionProblem problem = read_efficient_problem(given);
  problem.seed = draw_seed();
  push_output(*stack, given, problem, given["compute_log_sumexp"].toBool());
  torch::jit::push(*stack, at::tensor(problem.seed), at::zeros({}, at::kLong),
                   given.number("max_seqlen_q", given.tensor("query").size(1)),
                   given.number("max_seqlen_k", given.tensor("key").size(1)));
}

void efficient_backward(const c10::OperatorHandle& operation, torch::jit::Stack* stack) {
  const NamedArguments given(operation, *stack);
  TORCH_CHECK(!given["bias_requires_grad"].toBool(), "the gradient of a bias is not simulated");
  AttentionProblem problem = read_efficient_problem(given);
  problem.seed = given.tensor("philox_seed").item<int64_t>();
  // Given offsets, the real forward pass places its masks as if there were no keys, and so has other ones than this
  // pass.
  if (given.tensor("cu_seqlens_q").defined()) ++problem.seed;
  push_gradients(*stack, given, problem, given.tensor("grad_out_"));
  stack->emplace_back(at::Tensor());
}

}  // namespace

TORCH_LIBRARY_IMPL(aten, CUDA, library) {
  library.impl("_flash_attention_forward", torch::CppFunction::makeFromBoxedFunction<flash_forward>());
  library.impl("_flash_attention_backward", torch::CppFunction::makeFromBoxedFunction<flash_backward>());
  library.impl("_efficient_attention_forward", torch::CppFunction::makeFromBoxedFunction<efficient_forward>());
  library.impl("_efficient_attention_backward", torch::CppFunction::makeFromBoxedFunction<efficient_backward>());
}

}  // namespace cognate::simulated
