#include "nn/layers/bilstm_layer.h"

#include <ATen/ATen.h>
#include <spdlog/fmt/fmt.h>

#include <cmath>

namespace cognate::nn {

constexpr int64_t kGates = 4;

kernels::LstmWeights add_lstm_weights(Module& module, std::string_view prefix, std::string_view suffix, int64_t inputs,
                                      int64_t width) {
  const auto add = [&](std::string_view part, at::IntArrayRef shape) {
    return module.add_parameter(fmt::format("{}.{}_{}", prefix, part, suffix), shape,
                                Init::uniform(1 / std::sqrt(width)));
  };
  const int64_t rows = kGates * width;
  return {add("weight_ih", {rows, inputs}), add("weight_hh", {rows, width}), add("bias_ih", {rows}),
          add("bias_hh", {rows})};
}

kernels::Hidden BiLstmLayer::forward(kernels::Hidden x, const Pass& pass, const kernels::Dropout& /*dropout*/) const {
  return kernels::Hidden(kernels::bilstm(x.fp32, pass.input().offsets, directions_));
}

Tensors BiLstmLayer::final_states(const at::Tensor& output, const Pass& pass) const {
  const at::Tensor& starts = pass.input().starts;
  const at::Tensor ends = at::cat({starts.slice(0, 1) - 1, starts.slice(0, 0, -1)});
  // [last or first token, sequence, direction, width]: each direction finishes at the other end.
  const at::Tensor at_ends = output.index_select(0, ends).view({2, -1, 2, width()});
  return {at_ends[0].select(1, 0), at_ends[1].select(1, 1)};
}

Footprint BiLstmLayer::footprint(const Compute& compute, double /*dropout_rate*/) const {
  const bool gpu = compute.device.is_cuda();
  const int64_t state = (gpu && compute.precision == at::kHalf ? 2 : kFloatBytes) * width();
  const bool stacked = input_width() > width();
  constexpr int64_t kStatesKept = 2 * (kGates + 2);  // each direction's gates, cell and state
  // The states that its backward pass was measured to hold at once.
  const int64_t scratch_on_gpu = stacked ? 13 : 10;
  const int64_t scratch_on_cpu = stacked ? 12 : 11;
  if (gpu) {
    constexpr int64_t kStatesKeptByCudnn = 6;  // two copies of the input, and one more of the output
    constexpr int64_t kIndexBytes = 64;        // to reorder the tokens by time step, and back
    return {.kept = (kStatesKept + kStatesKeptByCudnn) * state + kIndexBytes,
            .boundary = 2 * state,
            .scratch = scratch_on_gpu * state,
            .outside = kFloatBytes * width()};
  }
  // The gradients of the weights come all at once.
  return {.kept = kStatesKept * state,
          .boundary = 2 * state,
          .scratch = scratch_on_cpu * state,
          .per_pass = 2 * kGates * state * (input_width() + width())};
}

void BiLstmLayer::onnx(OnnxBuilder& graph, OnnxStates& states) const {
  using Weights = kernels::LstmWeights;
  // Both directions, with the gates in ONNX's order: input, output, forget, cell.
  const auto stacked = [&](at::Tensor Weights::* part, const OnnxBuilder::Sizes& shape) {
    const OnnxValue both =
        graph.concat({graph.parameter(directions_[0].*part), graph.parameter(directions_[1].*part)}, 0);
    const OnnxValue gates = graph.reshape(both, {2, kGates, -1});
    return graph.reshape(graph("Gather", {gates, graph.integers({0, 3, 1, 2})}, {{"axis", 1L}}), shape);
  };
  const OnnxBuilder::Sizes matrix{2, kGates * width(), -1};
  const OnnxBuilder::Names inputs{
      graph.permute(states.tokens, {1, 0, 2}), stacked(&Weights::input, matrix), stacked(&Weights::recurrent, matrix),
      graph.concat({stacked(&Weights::input_bias, {2, -1}), stacked(&Weights::recurrent_bias, {2, -1})}, 1),
      graph.cast(graph.sum_over_tokens(graph.mask()), "I32")};
  const OnnxBuilder::Names outputs =
      graph.apply("LSTM", inputs, {{"hidden_size", width()}, {"direction", "bidirectional"}}, 2);
  states.tokens = graph.reshape(graph.permute(outputs[0], {2, 0, 1, 3}), {0, 0, output_width()});
  states.finals.push_back(graph.reshape(graph.permute(outputs[1], {1, 0, 2}), {0, final_width()}));
}

Tensors BiLstmLayer::parameters() const {
  Tensors all;
  for (const kernels::LstmWeights& one : directions_)
    all.insert(all.end(), {one.input, one.recurrent, one.input_bias, one.recurrent_bias});
  return all;
}

}  // namespace cognate::nn
