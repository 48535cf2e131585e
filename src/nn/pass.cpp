#include "nn/pass.h"

#include <ATen/ATen.h>

#include <algorithm>

#include "kernels/device.h"

namespace cognate::nn {

Pass::Pass(Sequences input, int64_t unattended_id) : input_(std::move(input)), key_offsets_(input_.offsets) {
  if (unattended_id < 0 || std::ranges::count(input_.host_ids, unattended_id) == 0) return;
  const std::vector<int64_t>& offsets = input_.offsets;
  std::vector<int64_t> kept;
  for (size_t i = 1; i < offsets.size(); ++i) {
    for (int64_t token = offsets[i - 1]; token < offsets[i]; ++token) {
      if (input_.host_ids[token] != unattended_id) kept.push_back(token);
    }
    if (std::ssize(kept) == key_offsets_[i - 1]) kept.push_back(offsets[i - 1]);  // it needs one key
    key_offsets_[i] = std::ssize(kept);
  }
  attended_ = kernels::upload(at::tensor(kept), input_.compute.device);
}

const kernels::AttentionLayout& Pass::attention_layout(int64_t heads, Reach reach) const {
  if (reach.window > 0 && std::ranges::max(input_.lengths()) <= reach.window + 1) reach.window = 0;
  const std::pair key(heads, reach);
  if (!layouts_.contains(key))
    layouts_.emplace(key, kernels::AttentionLayout{input_.offsets, key_offsets_, heads, reach.causal, reach.window});
  return layouts_.at(key);
}

const kernels::Rotation& Pass::rotation(int64_t head_width, double theta) const {
  return rotations_.try_emplace({head_width, theta}, input_.positions, head_width, theta).first->second;
}

at::Tensor Pass::attended_rows(const at::Tensor& x) const {
  return attended_.defined() ? x.index_select(0, attended_) : x;
}

}  // namespace cognate::nn
