#pragma once

#include <ATen/core/Tensor.h>

#include <array>
#include <span>
#include <vector>

namespace cognate::kernels {

/// One direction of one layer, laid out as in PyTorch: gates i, f, g, o.
struct LstmWeights {
  at::Tensor input;           // [4 * width, input width]
  at::Tensor recurrent;       // [4 * width, width]
  at::Tensor input_bias;      // [4 * width]
  at::Tensor recurrent_bias;  // [4 * width]
};

/// Runs the first weights forward and the second backward over each packed sequence, from a zero state.
/// x [tokens, input width] -> [tokens, 2 * width]. On the CPU it computes in fp32 under autocast too.
at::Tensor bilstm(const at::Tensor& x, const std::vector<int64_t>& offsets, const std::array<LstmWeights, 2>& weights);

/// The stock LSTM on all sequences at once, which on a GPU is one call of cuDNN. With two `directions` it is `bilstm`,
/// and with one it runs forward. It follows autocast to fp16 only, since LibTorch does not give bf16 to cuDNN.
at::Tensor packed_lstm(const at::Tensor& x, const std::vector<int64_t>& offsets,
                       std::span<const LstmWeights> directions);

/// One direction, from the stock LSTM on one sequence at a time.
at::Tensor plain_lstm(const at::Tensor& x, const std::vector<int64_t>& offsets, const LstmWeights& weights,
                      bool reverse);

}  // namespace cognate::kernels
