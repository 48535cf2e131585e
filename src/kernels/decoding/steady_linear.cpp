#include "kernels/decoding/steady_linear.h"

#include "kernels/matmul.h"

namespace cognate::kernels {

SteadyLinear::SteadyLinear(const at::Tensor& weight, at::Tensor bias) : bias_(std::move(bias)) {
  if (weight.is_cpu()) {
    packed_.emplace(weight.t(), fastest_multiplier());
  } else {
    weight_ = weight;
  }
}

at::Tensor SteadyLinear::operator()(const at::Tensor& x) const {
  return packed_ ? packed_->multiply(x, bias_) : kernels::linear(x, weight_, bias_);
}

}  // namespace cognate::kernels
