#include "tasks/types/type_head.h"

#include <ATen/ATen.h>

#include "kernels/autocast.h"
#include "kernels/device.h"
#include "losses/cross_entropy.h"

namespace cognate::tasks {

TypeHead::TypeHead(const models::Encoder& encoder, std::vector<std::string> types, int64_t inner_width)
    : types_(std::move(types)),
      averages_(!encoder.options().family().is_recurrent),
      inner_(nn::Linear::add_to(*this, "0", encoder.state_width(), inner_width)),
      output_(nn::Linear::add_to(*this, "2", inner_width, std::ssize(types_))) {}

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

losses::Value TypeHead::loss(const at::Tensor& pooled, const at::Tensor& types, const nn::Compute& compute) const {
  const kernels::Autocast autocast(compute.device, compute.precision);
  return losses::CrossEntropy(output_.bias)({inner_(pooled).relu(), types}, {output_.weight});
}

}  // namespace cognate::tasks
