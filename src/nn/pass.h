#pragma once

#include <map>

#include "kernels/attention.h"
#include "kernels/gated/rotary.h"
#include "nn/layers/reach.h"
#include "nn/sequences.h"

namespace cognate::nn {

/// One micro-batch on its way through an encoder, with what the layers derive from it and share.
class Pass {
 public:
  /// Tokens with `unattended_id` are never attended to; -1 is none.
  Pass(Sequences input, int64_t unattended_id);

  const Sequences& input() const { return input_; }
  /// Each sequence's queries against its attended tokens.
  const kernels::AttentionLayout& attention_layout(int64_t heads, Reach reach = {}) const;
  const kernels::Rotation& rotation(int64_t head_width, double theta) const;
  /// The rows of x [tokens, width] that are attended to.
  at::Tensor attended_rows(const at::Tensor& x) const;

 private:
  Sequences input_;
  std::vector<int64_t> key_offsets_;
  at::Tensor attended_;  // undefined for all
  mutable std::map<std::pair<int64_t, Reach>, kernels::AttentionLayout> layouts_;
  mutable std::map<std::pair<int64_t, double>, kernels::Rotation> rotations_;
};

}  // namespace cognate::nn
