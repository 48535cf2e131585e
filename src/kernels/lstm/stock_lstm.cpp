// The LSTMs that are made of LibTorch's own.

#include <ATen/ATen.h>

#include <algorithm>
#include <numeric>

#include "kernels/autocast.h"
#include "kernels/device.h"
#include "kernels/lstm/lstm.h"

namespace cognate::kernels {
namespace {

/// The tokens in the order of time: step t has a row for each sequence that is longer than t, longest first.
struct Schedule {
  explicit Schedule(const std::vector<int64_t>& offsets) {
    const auto length = [&](int64_t i) { return offsets[i + 1] - offsets[i]; };
    std::vector<int64_t> running(offsets.size() - 1);
    std::iota(running.begin(), running.end(), 0);
    std::ranges::stable_sort(running, std::greater(), length);
    std::vector<int64_t> token_list;
    std::vector<int64_t> row_list(offsets.back());
    for (int64_t t = 0; t < length(running.front()); ++t) {
      while (length(running.back()) <= t) running.pop_back();
      for (const int64_t sequence : running) {
        const int64_t token = offsets[sequence] + t;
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

/// In PyTorch's order, as parts of one buffer in cuDNN's: all matrices, then all biases. Otherwise cuDNN copies them,
/// with a warning.
std::vector<at::Tensor> in_one_buffer(std::span<const LstmWeights> directions, at::ScalarType type) {
  std::vector<at::Tensor> parts;
  for (const LstmWeights& own : directions) parts.insert(parts.end(), {own.input, own.recurrent});
  for (const LstmWeights& own : directions) parts.insert(parts.end(), {own.input_bias, own.recurrent_bias});
  parts = at::unflatten_dense_tensors(at::flatten_dense_tensors(parts).to(type), parts);
  const size_t biases = parts.size() / 2;
  std::vector<at::Tensor> ordered;
  for (size_t i = 0; i < biases; i += 2) {
    ordered.insert(ordered.end(), {parts[i], parts[i + 1], parts[biases + i], parts[biases + i + 1]});
  }
  return ordered;
}

}  // namespace

at::Tensor packed_lstm(const at::Tensor& x, const std::vector<int64_t>& offsets,
                       std::span<const LstmWeights> directions) {
  const at::ScalarType type = Autocast::current(x.device()) == at::kHalf ? at::kHalf : at::kFloat;
  const Autocast off(x.device(), at::kFloat);
  const Schedule order(offsets);
  const at::Tensor zero =
      at::zeros({std::ssize(directions), order.counts[0], directions[0].recurrent.size(1)}, x.options().dtype(type));
  const at::Tensor counts = at::tensor(order.counts);  // stays on the host
  const at::Tensor states =
      std::get<0>(at::lstm(x.to(type).index_select(0, upload(order.tokens, x.device())), counts, {zero, zero},
                           in_one_buffer(directions, type),
                           /*has_biases=*/true, /*num_layers=*/1, /*dropout=*/0, /*train=*/at::GradMode::is_enabled(),
                           /*bidirectional=*/directions.size() == 2));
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
