#include "nn/layers/embedding.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>

#include "kernels/vocabulary/table.h"

namespace cognate::nn {
namespace {

/// [width / 2]: the angle, for each position, of each pair of channels.
at::Tensor sinusoid_rates(int64_t width) {
  constexpr double kLongestWavelength = 10000;
  return (at::arange(0, width, 2, at::kFloat) * (-std::log(kLongestWavelength) / static_cast<double>(width))).exp();
}

}  // namespace

at::Tensor sinusoids(int64_t length, int64_t width, at::Device device) {
  thread_local at::Tensor table;
  if (table.defined() && table.size(0) >= length && table.size(1) == width && table.device() == device) return table;

  // Made in blocks of one size, so that no value depends on the lengths seen before, even in its last bit.
  constexpr int64_t kBlock = 256;
  const at::Tensor rates = sinusoid_rates(width);
  Tensors blocks;
  for (int64_t first = 0; first < length; first += kBlock) {
    const at::Tensor angles = at::outer(at::arange(first, first + kBlock, at::kFloat), rates);
    blocks.push_back(at::stack({angles.sin(), angles.cos()}, 2).flatten(1));
  }
  table = at::cat(blocks).to(device);
  return table;
}

at::Tensor SinusoidalEmbedding::forward(const Sequences& input) const {
  return sinusoids(std::ranges::max(input.lengths()), width(), input.compute.device)
      .index_select(0, input.positions)
      .add(kernels::look_up(tokens_, input.ids), std::sqrt(width()));
}

OnnxValue SinusoidalEmbedding::onnx(OnnxBuilder& graph) const {
  const at::Tensor rates = sinusoid_rates(width());
  const OnnxValue angles =
      graph("Mul", {graph.unsqueeze(graph.cast(graph.positions(), "F32"), {1}),
                    graph.reals({rates.const_data_ptr<float>(), static_cast<size_t>(rates.numel())})});
  const OnnxValue signal =
      graph.concat({graph.unsqueeze(graph("Sin", {angles}), {2}), graph.unsqueeze(graph("Cos", {angles}), {2})}, 2);
  const OnnxValue scaled = graph.times(graph.look_up(tokens_, graph.ids()), std::sqrt(width()));
  return graph.add(scaled, graph.reshape(signal, {0, width()}));
}

at::Tensor LearnedEmbedding::position_rows(const Sequences& input) const {
  if (padding_id_ < 0) return input.positions;
  const at::Tensor counted = input.ids.ne(padding_id_).to(at::kLong);
  const at::Tensor so_far = counted.cumsum(0);
  const at::Tensor first_tokens = at::arange(counted.size(0), counted.options()) - input.positions;
  return (so_far - (so_far - counted).index_select(0, first_tokens)) * counted + padding_id_;
}

at::Tensor LearnedEmbedding::of_rows(const at::Tensor& ids, const at::Tensor& positions,
                                     const at::Tensor& types) const {
  at::Tensor x = kernels::look_up(tables_.tokens, ids).to(at::kFloat);
  if (const at::Tensor& table = tables_.token_types; table.defined())
    x = x + (types.defined() ? at::embedding(table, types) : table[0]);
  return tables_.norm(x + at::embedding(tables_.positions, positions));
}

at::Tensor LearnedEmbedding::forward(const Sequences& input) const {
  return of_rows(input.ids, position_rows(input), tables_.types_are_languages ? input.languages : at::Tensor());
}

/// The norm's input and output, and the numbers that `position_rows` works with.
int64_t LearnedEmbedding::footprint() const {
  constexpr int64_t kPositionBytes = 32;
  return 2 * kFloatBytes * tables_.norm.width() + kPositionBytes;
}

OnnxValue LearnedEmbedding::onnx(OnnxBuilder& graph) const {
  OnnxValue positions;
  if (padding_id_ >= 0) {
    const OnnxValue counted = graph("Mul", {graph.cast(graph.ids_other_than(padding_id_), "I64"), graph.mask()});
    const OnnxValue so_far = graph("CumSum", {counted, graph.integer(1)});
    positions = graph.add(graph("Mul", {so_far, counted}), graph.integer(padding_id_));
  } else {
    positions = graph.positions();
  }
  OnnxValue typed = graph.look_up(tables_.tokens, graph.ids());
  if (tables_.token_types.defined()) {
    const OnnxValue types =
        tables_.types_are_languages
            ? graph.unsqueeze(graph.input("language_ids", *archives::element_type("I64"), {"batch"}), {1})
            : graph.integer(0);
    typed = graph.add(typed, graph.look_up(tables_.token_types, types));
  }
  return tables_.norm.onnx(graph, graph.add(typed, graph.look_up(tables_.positions, positions)));
}

at::Tensor TokenEmbedding::forward(const Sequences& input) const {
  at::Tensor x = kernels::look_up(tokens_, input.ids).to(at::kFloat);
  if (token_types_.defined()) x = x + token_types_[0];
  return norm_ ? (*norm_)(x) : x;
}

OnnxValue TokenEmbedding::onnx(OnnxBuilder& graph) const {
  OnnxValue x = graph.look_up(tokens_, graph.ids());
  if (token_types_.defined()) x = graph.add(x, graph.look_up(token_types_, graph.integer(0)));
  return norm_ ? norm_->onnx(graph, x) : x;
}

}  // namespace cognate::nn
