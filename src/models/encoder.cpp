#include "models/encoder.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/autocast.h"

namespace cognate::models {
namespace {

/// [at least `length`, width]: sines in the even channels, cosines in the odd ones.
at::Tensor sinusoids(int64_t length, int64_t width, at::Device device) {
  thread_local at::Tensor table;
  if (table.defined() && table.size(0) >= length && table.size(1) == width && table.device() == device) return table;
  // Made in blocks of one size, so that no value depends on the lengths seen before, even in its last bit.
  constexpr int64_t kBlock = 256;
  const at::Tensor rates =
      (at::arange(0, width, 2, at::kFloat) * (-std::log(10000.0) / static_cast<double>(width))).exp();
  std::vector<at::Tensor> blocks;
  for (int64_t first = 0; first < length; first += kBlock) {
    const at::Tensor angles = at::outer(at::arange(first, first + kBlock, at::kFloat), rates);
    blocks.push_back(at::stack({angles.sin(), angles.cos()}, 2).flatten(1));
  }
  table = at::cat(blocks).to(device);
  return table;
}

at::Tensor pool(const at::Tensor& tokens, const Sequences& input, std::string_view pooling) {
  if (pooling == "cls") return tokens.index_select(0, input.starts.slice(0, 0, -1));
  std::vector<at::Tensor> parts = tokens.split_with_sizes(input.lengths());
  for (at::Tensor& part : parts) part = pooling == "max" ? part.amax(0) : part.mean(0);
  return at::stack(parts);
}

}  // namespace

Encoder::Encoder(ModelOptions options, int64_t vocab_size, int64_t state_width, int64_t final_width)
    : options_(std::move(options)),
      state_width_(state_width),
      final_width_(final_width),
      embedding_(add("embedding.weight", {vocab_size, options_.width}, {Start::kNormal, *options_.embedding_std})),
      head_in_(add_linear("project_layer.0", output_width(options_.pooling), options_.width)),
      head_out_(add_linear("project_layer.2", options_.width, options_.projection)),
      layer_starts_{named_parameters().size()} {}

void Encoder::end_layer() { layer_starts_.push_back(named_parameters().size()); }

at::Tensor Encoder::run_layer(size_t layer, const at::Tensor& x, const Sequences& input, kernels::Block block) const {
  if (std::cmp_greater_equal(layer, input.compute.recomputed_layers)) return block(x);
  std::vector<at::Tensor> own;
  for (size_t i = layer_starts_[layer]; i < layer_starts_[layer + 1]; ++i) own.push_back(named_parameters()[i].tensor);
  return kernels::recompute(std::move(block), x, own);
}

int64_t Encoder::output_width(std::string_view pooling) const {
  if (pooling == "projection") return options_.projection;
  if (pooling == "hidden") return final_width_;
  return pooling == "mean" || pooling == "max" || pooling == "cls" ? state_width_ : 0;
}

Encoder::States Encoder::states(const Sequences& input) const {
  kernels::Dropout noise = input.dropout;
  noise.rate = options_.dropout;
  at::Tensor x = sinusoids(std::ranges::max(input.lengths()), options_.width, input.compute.device)
                     .index_select(0, input.positions)
                     .add(at::embedding(embedding_, input.ids), std::sqrt(options_.width));
  x = kernels::dropout(x, noise.at(0));
  const kernels::Autocast autocast(input.compute.device, input.compute.precision);
  const States all = run(std::move(x), input, noise.at(1));
  return {all.tokens.to(at::kFloat), all.finals.defined() ? all.finals.to(at::kFloat) : all.finals};
}

at::Tensor Encoder::encode(const Sequences& input, std::string_view pooling) const {
  TORCH_CHECK(output_width(pooling) > 0, "a ", options_.kind, " has no pooling called ", pooling);
  if (pooling == "projection") {
    const at::Tensor pooled = encode(input, options_.pooling);
    const kernels::Autocast autocast(input.compute.device, input.compute.precision);
    return head_out_(head_in_(pooled).relu()).to(at::kFloat);
  }
  const States all = states(input);
  return pooling == "hidden" ? all.finals : pool(all.tokens, input, pooling);
}

}  // namespace cognate::models
