#include "nn/pooling.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <array>
#include <limits>

#include "kernels/pooling.h"

namespace cognate::nn {
namespace {

/// [batch, width]: the sum of the states by `weights` [batch, length], without the padding; and the sum of those.
std::array<OnnxValue, 2> weighted_sum(OnnxBuilder& graph, const OnnxStates& states, const OnnxValue& weights) {
  const OnnxValue real = graph.unsqueeze(graph.cast(graph("Mul", {weights, graph.mask()}), "F32"), {2});
  return {graph.sum_over_tokens(graph("Mul", {states.tokens, real})), graph.sum_over_tokens(real)};
}

at::Tensor pool_mean(const States& states, const Sequences& input, int64_t /*unattended_id*/) {
  return kernels::mean_pool(states.tokens, input.offsets);
}

OnnxValue pool_mean_in_onnx(OnnxBuilder& graph, const OnnxStates& states) {
  const auto [sum, length] = weighted_sum(graph, states, graph.mask());
  return graph("Div", {sum, length});
}

at::Tensor pool_max(const States& states, const Sequences& input, int64_t unattended_id) {
  if (unattended_id < 0) return kernels::max_pool(states.tokens, input.offsets);
  const at::Tensor left_out = input.ids.eq(unattended_id).unsqueeze(1);
  return kernels::max_pool(states.tokens.masked_fill(left_out, std::numeric_limits<float>::lowest()), input.offsets);
}

OnnxValue pool_max_in_onnx(OnnxBuilder& graph, const OnnxStates& states) {
  const OnnxValue kept = graph("Where", {graph.unsqueeze(graph.attended(), {2}), states.tokens, graph.real(-INFINITY)});
  return graph("ReduceMax", {kept}, {{"axes", OnnxBuilder::Sizes{1}}, {"keepdims", 0L}});
}

at::Tensor first_tokens(const Sequences& input) { return input.starts.slice(0, 0, -1); }

at::Tensor pool_first(const States& states, const Sequences& input, int64_t /*unattended_id*/) {
  return states.tokens.index_select(0, first_tokens(input));
}

OnnxValue pool_first_in_onnx(OnnxBuilder& graph, const OnnxStates& states) {
  return graph("Gather", {states.tokens, graph.integer(0)}, {{"axis", 1L}});
}

at::Tensor last_tokens(const Sequences& input) { return input.starts.slice(0, 1) - 1; }

at::Tensor pool_last(const States& states, const Sequences& input, int64_t /*unattended_id*/) {
  return states.tokens.index_select(0, last_tokens(input));
}

OnnxValue pool_last_in_onnx(OnnxBuilder& graph, const OnnxStates& states) {
  const OnnxValue last = graph.add(graph.unsqueeze(graph.sum_over_tokens(graph.mask()), {1}), graph.integer(-1));
  return weighted_sum(graph, states, graph.cast(graph("Equal", {graph.positions(), last}), "I64"))[0];
}

at::Tensor pool_weighted(const States& states, const Sequences& input, int64_t /*unattended_id*/) {
  const at::Tensor weights = (input.positions + 1).to(at::kFloat).unsqueeze(1);
  const at::Tensor ends = weights.index_select(0, first_tokens(input)) + weights.index_select(0, last_tokens(input));
  return kernels::mean_pool(states.tokens * weights, input.offsets) / (ends / 2);
}

OnnxValue pool_weighted_in_onnx(OnnxBuilder& graph, const OnnxStates& states) {
  const auto [sum, weight] = weighted_sum(graph, states, graph.add(graph.positions(), graph.integer(1)));
  return graph("Div", {sum, weight});
}

at::Tensor pool_by_root(const States& states, const Sequences& input, int64_t /*unattended_id*/) {
  return kernels::mean_pool(states.tokens, input.offsets) * input.starts.diff().to(at::kFloat).sqrt().unsqueeze(1);
}

OnnxValue pool_by_root_in_onnx(OnnxBuilder& graph, const OnnxStates& states) {
  const auto [sum, length] = weighted_sum(graph, states, graph.mask());
  return graph("Div", {sum, graph("Sqrt", {length})});
}

at::Tensor pool_finals(const States& states, const Sequences& /*input*/, int64_t /*unattended_id*/) {
  return states.finals;
}

OnnxValue pool_finals_in_onnx(OnnxBuilder& graph, const OnnxStates& states) { return graph.concat(states.finals, 1); }

constexpr auto kPoolings = std::to_array<Pooling>({
    {.name = "mean",
     .help = "their mean",
     .forward = pool_mean,
     .onnx = pool_mean_in_onnx,
     .in_modeling_file = true,
     .sentence_key = "pooling_mode_mean_tokens"},
    {.name = "max",
     .help = "their maximum",
     .forward = pool_max,
     .onnx = pool_max_in_onnx,
     .in_modeling_file = true,
     .sentence_key = "pooling_mode_max_tokens",
     .skips_unattended = true},
    {.name = "cls",
     .help = "that of `<s>`",
     .forward = pool_first,
     .onnx = pool_first_in_onnx,
     .in_modeling_file = true,
     .sentence_key = "pooling_mode_cls_token",
     .only_tokens = first_tokens,
     .only_first_token = true},
    {.name = "hidden",
     .help = "the LSTM's final states",
     .forward = pool_finals,
     .onnx = pool_finals_in_onnx,
     .in_modeling_file = true,
     .uses_final_states = true},
    {.name = "last",
     .help = "that of the last token",
     .forward = pool_last,
     .onnx = pool_last_in_onnx,
     .in_modeling_file = true,
     .sentence_key = "pooling_mode_lasttoken",
     .only_tokens = last_tokens},
    {.name = "weighted_mean",
     .help = "their mean by position, from 1",
     .forward = pool_weighted,
     .onnx = pool_weighted_in_onnx,
     .in_modeling_file = true,
     .sentence_key = "pooling_mode_weightedmean_tokens"},
    {.name = "sqrt_mean",
     .help = "their sum over the root of their number",
     .forward = pool_by_root,
     .onnx = pool_by_root_in_onnx,
     .in_modeling_file = true,
     .sentence_key = "pooling_mode_mean_sqrt_len_tokens"},
});

}  // namespace

std::span<const Pooling> all_poolings() { return kPoolings; }

std::vector<std::string> pooling_names() {
  std::vector<std::string> names;
  names.reserve(kPoolings.size());
  for (const Pooling& pooling : kPoolings) names.emplace_back(pooling.name);
  return names;
}

const Pooling* find_pooling(std::string_view name) {
  const auto* found = std::ranges::find(kPoolings, name, &Pooling::name);
  return found == kPoolings.end() ? nullptr : found;
}

}  // namespace cognate::nn
