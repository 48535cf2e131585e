#include "models/encoder.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "kernels/autocast.h"
#include "kernels/pooling.h"
#include "kernels/recompute.h"
#include "models/sinusoids.h"

namespace cognate::models {

Encoder::Encoder(ModelOptions options, int64_t vocab_size, int64_t state_width, int64_t final_width)
    : options_(std::move(options)),
      state_width_(state_width),
      final_width_(final_width),
      embedding_(add(std::string(options_.family().embedding), {vocab_size, options_.width},
                     {Start::kNormal, *options_.embedding_std})) {
  if (options_.projection > 0) {
    head_in_ = add_linear("project_layer.0", output_width(options_.pooling), options_.width);
    head_out_ = add_linear("project_layer.2", options_.width, options_.projection);
  }
  begin_layers();
}

void Encoder::end_layer() {
  for (size_t i = layer_starts_.back(); i < named_parameters().size(); ++i) {
    const at::Tensor& parameter = named_parameters()[i].tensor;
    if (parameter.dim() == 2) matrix_elements_ += parameter.numel();
  }
  layer_starts_.push_back(named_parameters().size());
}

double Encoder::flops(int64_t tokens) const {
  return static_cast<double>(2 * matrix_elements_ * tokens) * (1 + quadratic_work() * static_cast<double>(tokens));
}

kernels::Hidden Encoder::run_layer(size_t layer, const kernels::Hidden& x, const Sequences& input,
                                   std::function<kernels::Hidden(const kernels::Hidden&)> block) const {
  if (std::cmp_greater_equal(layer, input.compute.recomputed_layers)) return block(x);
  std::vector<at::Tensor> own;
  for (size_t i = layer_starts_[layer]; i < layer_starts_[layer + 1]; ++i) own.push_back(named_parameters()[i].tensor);
  const auto exactly = [block = std::move(block)](const at::Tensor& in) { return block(kernels::Hidden(in)).exact; };
  return kernels::Hidden(kernels::recompute(exactly, x.exact, own));
}

int64_t Encoder::output_width(std::string_view pooling) const {
  if (pooling == "projection") return options_.projection;
  if (pooling == "hidden") return final_width_;
  return pooling == "mean" || pooling == "max" || pooling == "cls" ? state_width_ : 0;
}

at::Tensor Encoder::embed(const Sequences& input) const {
  return sinusoids(std::ranges::max(input.lengths()), options_.width, input.compute.device)
      .index_select(0, input.positions)
      .add(at::embedding(embedding_, input.ids), std::sqrt(options_.width));
}

Encoder::States Encoder::states(const Sequences& input) const {
  kernels::Dropout noise = input.dropout;
  noise.rate = options_.dropout;
  kernels::Hidden x(kernels::dropout(embed(input), noise.at(0)));
  const kernels::Autocast autocast(input.compute.device, input.compute.precision);
  const States all = run(std::move(x), input, noise.at(1));
  if (input.compute.refuses_overflow && !all.tokens.isfinite().all().item<bool>()) {
    throw InputError("this model overflows {} on these inputs; use a wider precision",
                     kernels::precision_name(input.compute.precision));
  }
  return {all.tokens.to(at::kFloat), all.finals.defined() ? all.finals.to(at::kFloat) : all.finals};
}

at::Tensor Encoder::encode(const Sequences& input, std::string_view pooling) const {
  return pool(states(input), input, pooling);
}

at::Tensor Encoder::pool(const States& all, const Sequences& input, std::string_view pooling) const {
  TORCH_CHECK(output_width(pooling) > 0, "a ", options_.kind, " has no pooling called ", pooling);
  if (pooling == "projection") {
    const at::Tensor pooled = pool(all, input, options_.pooling);
    const kernels::Autocast autocast(input.compute.device, input.compute.precision);
    return head_out_(head_in_(pooled).relu()).to(at::kFloat);
  }
  if (pooling == "hidden") return all.finals;
  if (pooling == "cls") return all.tokens.index_select(0, input.starts.slice(0, 0, -1));
  if (pooling == "mean") return kernels::mean_pool(all.tokens, input.offsets);
  if (options_.unattended_id < 0) return kernels::max_pool(all.tokens, input.offsets);
  const at::Tensor hidden = input.ids.eq(options_.unattended_id).unsqueeze(1);
  return kernels::max_pool(all.tokens.masked_fill(hidden, std::numeric_limits<float>::lowest()), input.offsets);
}

}  // namespace cognate::models
