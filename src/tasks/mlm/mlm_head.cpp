#include "tasks/mlm/mlm_head.h"

#include <ATen/ATen.h>

#include "kernels/autocast.h"

namespace cognate::tasks {

MlmHead::MlmHead(const models::Encoder& encoder) : encoder_(encoder) {
  const models::ModelOptions& options = encoder.options();
  const auto style = options.family().mlm_head == nullptr ? models::MlmHeadStyle() : options.family().mlm_head(options);
  encoder.require_fp32_embedding();
  activation_ = {style.activation};
  if (style.has_inner_biases) {
    dense_ = nn::Linear::add_to(*this, "0", encoder.state_width(), options.width);
    norm_ = nn::LayerNorm::add_to(*this, "2", options.width, style.norm_eps);
  } else {
    dense_ = nn::Linear::add_to(*this, "0", encoder.state_width(), options.width,
                                nn::Init::normal(*options.embedding_std), /*has_bias=*/false);
    norm_ = nn::LayerNorm::add_unbiased(*this, "2", options.width, style.norm_eps, /*centres=*/true);
  }
  if (style.has_bias)
    loss_ = losses::CrossEntropy(add_parameter("bias", {encoder.embedding().size(0)}, nn::Init::constant(0)));
}

losses::Value MlmHead::loss(const at::Tensor& states, const at::Tensor& targets, const nn::Compute& compute) const {
  const kernels::Autocast autocast(compute.device, compute.precision);
  const at::Tensor inner = activation_(dense_(states));
  return loss_({norm_(inner.to(at::kFloat)), targets}, {encoder_.embedding()});
}

}  // namespace cognate::tasks
