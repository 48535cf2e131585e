#include "models/heads/mlm_head.h"

#include <ATen/ATen.h>

#include "kernels/autocast.h"
#include "kernels/losses/vocabulary_loss.h"

namespace cognate::models {

MlmHead::MlmHead(const Encoder& encoder)
    : encoder_(encoder),
      as_bert_(encoder.options().family().has_bert_head),
      dense_(add_linear("0", encoder.output_width("mean"), encoder.options().width)),
      norm_(add_layer_norm("2", encoder.options().width, as_bert_ ? encoder.options().norm_eps : LayerNorm().eps)) {
  if (as_bert_) bias_ = add("bias", {encoder.embedding().size(0)}, {Start::kConstant, 0});
}

kernels::ContrastiveLoss MlmHead::loss(const at::Tensor& states, const at::Tensor& targets,
                                       const Compute& compute) const {
  const kernels::Autocast autocast(compute.device, compute.precision);
  const at::Tensor inner = activate(dense_(states), as_bert_ ? encoder_.options().activation : "relu");
  return kernels::vocabulary_loss(norm_(inner.to(at::kFloat)), encoder_.embedding(), bias_, targets);
}

}  // namespace cognate::models
