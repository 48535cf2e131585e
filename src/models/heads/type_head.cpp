#include "models/heads/type_head.h"

#include <ATen/ATen.h>

#include "kernels/autocast.h"
#include "kernels/device.h"
#include "kernels/losses/vocabulary_loss.h"

namespace cognate::models {

TypeHead::TypeHead(const Encoder& encoder, const TaskShape& shape)
    : averages_(!encoder.options().family().is_recurrent),
      inner_(add_linear("0", encoder.output_width("mean"), shape.type_width)),
      output_(add_linear("2", shape.type_width, std::ssize(shape.types))) {}

at::Tensor TypeHead::pool(const at::Tensor& states, std::span<const data::Label> names) const {
  std::vector<int64_t> pieces;
  std::vector<int64_t> starts;
  for (const data::Label& name : names) {
    starts.push_back(std::ssize(pieces));
    for (int64_t piece = name.first; piece < (averages_ ? name.end : name.first + 1); ++piece) pieces.push_back(piece);
  }
  const auto upload = [&](const std::vector<int64_t>& all) {
    return kernels::upload(at::tensor(all), states.device());
  };
  constexpr int64_t kMean = 1;
  return std::get<0>(at::embedding_bag(states, upload(pieces), upload(starts), /*scale_grad_by_freq=*/false, kMean));
}

kernels::ContrastiveLoss TypeHead::loss(const at::Tensor& pooled, const at::Tensor& types,
                                        const Compute& compute) const {
  const kernels::Autocast autocast(compute.device, compute.precision);
  return kernels::vocabulary_loss(inner_(pooled).relu(), output_.weight, output_.bias, types);
}

}  // namespace cognate::models
