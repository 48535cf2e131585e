// The LSTMs that are made of LibTorch's own.

#include <ATen/ATen.h>

#include <algorithm>
#include <numeric>

#include "kernels/autocast.h"
#include "kernels/device.h"
#include "kernels/lstm.h"

namespace cognate::kernels {
namespace {

/// The tokens in the order of time: step t has a row for each sequence that is longer than t, longest first.
struct Schedule {
  Schedule(const std::vector<int64_t>& offsets, bool reverse) {
    const auto length = [&](int64_t i) { return offsets[i + 1] - offsets[i]; };
    std::vector<int64_t> running(offsets.size() - 1);
    std::iota(running.begin(), running.end(), 0);
    std::ranges::stable_sort(running, std::greater(), length);
    std::vector<int64_t> token_list;
    std::vector<int64_t> row_list(offsets.back());
    for (int64_t t = 0; t < length(running.front()); ++t) {
      while (length(running.back()) <= t) running.pop_back();
      for (const int64_t sequence : running) {
        const int64_t token = reverse ? offsets[sequence + 1] - 1 - t : offsets[sequence] + t;
        row_list[token] = std::ssize(token_list);
        token_list.push_back(token);
      }
      counts.push_back(std::ssize(running));
    }
    tokens = at::tensor(token_list);
    rows = at::tensor(row_list);
  }

  std::vector<int64_t> counts;  // of each step
  at::Tensor tokens;            // of each row
  at::Tensor rows;              // of each token
};

}  // namespace

at::Tensor packed_lstm(const at::Tensor& x, const std::vector<int64_t>& offsets, const LstmWeights& weights,
                       bool reverse) {
  const at::ScalarType type = Autocast::current(x.device()) == at::kHalf ? at::kHalf : at::kFloat;
  const Autocast off(x.device(), at::kFloat);
  // cuDNN wants the weights end to end in one buffer; otherwise it copies them, with a warning.
  std::vector<at::Tensor> parts{weights.input, weights.recurrent, weights.input_bias, weights.recurrent_bias};
  const at::Tensor buffer = at::flatten_dense_tensors(parts).to(type);
  parts = at::unflatten_dense_tensors(buffer, parts);

  const Schedule order(offsets, reverse);
  const at::Tensor zero = at::zeros({1, order.counts[0], weights.recurrent.size(1)}, buffer.options());
  const at::Tensor counts = at::tensor(order.counts);  // stays on the host
  const at::Tensor states =
      std::get<0>(at::lstm(x.to(type).index_select(0, upload(order.tokens, x.device())), counts, {zero, zero}, parts,
                           /*has_biases=*/true, /*num_layers=*/1, /*dropout=*/0, /*train=*/at::GradMode::is_enabled(),
                           /*bidirectional=*/false));
  return states.index_select(0, upload(order.rows, x.device()));
}

at::Tensor plain_lstm(const at::Tensor& x, const std::vector<int64_t>& offsets, const LstmWeights& weights,
                      bool reverse) {
  const at::Tensor zero = at::zeros({1, 1, weights.recurrent.size(1)}, x.options());
  std::vector<at::Tensor> outputs;
  for (size_t i = 0; i + 1 < offsets.size(); ++i) {
    const at::Tensor sequence = x.slice(0, offsets[i], offsets[i + 1]).unsqueeze(1);
    const at::Tensor states =
        std::get<0>(at::lstm(reverse ? sequence.flip(0) : sequence, {zero, zero},
                             {weights.input, weights.recurrent, weights.input_bias, weights.recurrent_bias},
                             /*has_biases=*/true, /*num_layers=*/1, /*dropout=*/0, /*train=*/true,
                             /*bidirectional=*/false, /*batch_first=*/false));
    outputs.push_back((reverse ? states.flip(0) : states).squeeze(1));
  }
  return at::cat(outputs);
}

}  // namespace cognate::kernels
