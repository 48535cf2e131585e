#include "kernels/lstm.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <numeric>

#include "kernels/autocast.h"
#include "kernels/cpu/loops.h"
#include "kernels/device.h"
#include "kernels/function.h"

namespace cognate::kernels {
namespace {

/// The tokens in the order of time: step t has a row for each sequence that is longer than t, longest first, so the
/// sequences of a step are the first ones of the step before.
struct Schedule {
  Schedule(const std::vector<int64_t>& offsets, bool reverse) {
    const auto length = [&](int64_t i) { return offsets[i + 1] - offsets[i]; };
    std::vector<int64_t> running(offsets.size() - 1);
    std::iota(running.begin(), running.end(), 0);
    std::ranges::stable_sort(running, std::greater(), length);
    std::vector<int64_t> token_list;
    std::vector<int64_t> row_list(offsets.back());
    std::vector<int64_t> previous_list;
    for (int64_t t = 0; t < length(running.front()); ++t) {
      while (length(running.back()) <= t) running.pop_back();
      for (size_t i = 0; i < running.size(); ++i) {
        const int64_t token = reverse ? offsets[running[i] + 1] - 1 - t : offsets[running[i]] + t;
        row_list[token] = std::ssize(token_list);
        token_list.push_back(token);
        if (t > 0) previous_list.push_back(starts[t - 1] + static_cast<int64_t>(i));
      }
      starts.push_back(std::ssize(token_list));
    }
    tokens = at::tensor(token_list);
    rows = at::tensor(row_list);
    previous_rows = at::tensor(previous_list);
  }

  int64_t steps() const { return std::ssize(starts) - 1; }
  int64_t count(int64_t t) const { return starts[t + 1] - starts[t]; }
  /// The rows of step t that belong to sequences which reach step `until`.
  at::Tensor part(const at::Tensor& x, int64_t t, int64_t until) const { return x.narrow(0, starts[t], count(until)); }
  /// Null before the first step.
  float* row(const at::Tensor& x, int64_t t, int64_t i) const {
    return t < 0 ? nullptr : x.data_ptr<float>() + (starts[t] + i) * x.size(1);
  }

  std::vector<int64_t> starts{0};
  at::Tensor tokens;         // of each row
  at::Tensor rows;           // of each token
  at::Tensor previous_rows;  // of each row after the first step
};

template <typename Work>
void for_each_row(int64_t rows, int64_t width, const Work& work) {
  at::parallel_for(0, rows, 2048 / width + 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) work(i);
  });
}

/// Only the recurrent product stays in the time loop; those for the inputs and the weights' gradients span all steps.
struct Lstm : Function<Lstm> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const at::Tensor& input_weight,
                            const at::Tensor& recurrent, const at::Tensor& bias, const Schedule& order) {
    const int64_t width = recurrent.size(1);
    const at::Tensor gates = at::addmm(bias, x.index_select(0, order.tokens), input_weight.t());
    const at::Tensor cells = at::empty({x.size(0), width}, x.options());
    const at::Tensor hidden = at::empty_like(cells);
    const at::Tensor recurrent_t = recurrent.t();
    for (int64_t t = 0; t < order.steps(); ++t) {
      if (t > 0) order.part(gates, t, t).addmm_(order.part(hidden, t - 1, t), recurrent_t);
      for_each_row(order.count(t), width, [&](int64_t i) {
        cpu::lstm_cell(order.row(gates, t, i), order.row(cells, t - 1, i), order.row(cells, t, i),
                       order.row(hidden, t, i), width);
      });
    }
    context->save_for_backward({x, input_weight, recurrent, gates, cells, hidden});
    save_value(context, order);
    return hidden.index_select(0, order.rows);
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const variable_list saved = context->get_saved_variables();
    const auto& [x, input_weight, recurrent, gates, cells, hidden] =
        std::tie(saved[0], saved[1], saved[2], saved[3], saved[4], saved[5]);
    const auto& order = saved_value<Schedule>(context);
    const int64_t width = recurrent.size(1);
    const at::Tensor grad_hidden = grads[0].index_select(0, order.tokens);
    const at::Tensor grad_gates = at::empty_like(gates);
    const at::Tensor grad_cells = at::zeros({order.count(0), width}, x.options());
    for (int64_t t = order.steps() - 1; t >= 0; --t) {
      for_each_row(order.count(t), width, [&](int64_t i) {
        cpu::lstm_cell_backward(order.row(gates, t, i), order.row(cells, t - 1, i), order.row(cells, t, i),
                                order.row(grad_hidden, t, i), order.row(grad_cells, 0, i), order.row(grad_gates, t, i),
                                width);
      });
      if (t > 0) order.part(grad_hidden, t - 1, t).addmm_(order.part(grad_gates, t, t), recurrent);
    }
    return {grad_gates.mm(input_weight).index_select(0, order.rows),
            grad_gates.t().mm(x.index_select(0, order.tokens)),
            grad_gates.slice(0, order.count(0)).t().mm(hidden.index_select(0, order.previous_rows)),
            grad_gates.sum(0),
            {}};
  }
};

}  // namespace

at::Tensor lstm(const at::Tensor& x, const std::vector<int64_t>& offsets, const LstmWeights& weights, bool reverse) {
  if (!x.is_cpu()) return packed_lstm(x, offsets, weights, reverse);
  const Autocast off(x.device(), at::kFloat);
  return Lstm::apply(x, weights.input, weights.recurrent, weights.input_bias + weights.recurrent_bias,
                     Schedule(offsets, reverse));
}

at::Tensor packed_lstm(const at::Tensor& x, const std::vector<int64_t>& offsets, const LstmWeights& weights,
                       bool reverse) {
  const at::ScalarType type = Autocast::current(x.device()) == at::kHalf ? at::kHalf : at::kFloat;
  const Autocast off(x.device(), at::kFloat);
  // cuDNN wants the weights end to end in one buffer; otherwise it copies them, with a warning.
  std::vector<at::Tensor> parts{weights.input, weights.recurrent, weights.input_bias, weights.recurrent_bias};
  const at::Tensor buffer = at::flatten_dense_tensors(parts).to(type);
  parts = at::unflatten_dense_tensors(buffer, parts);

  const Schedule order(offsets, reverse);
  const at::Tensor zero = at::zeros({1, order.count(0), weights.recurrent.size(1)}, buffer.options());
  const at::Tensor counts = at::tensor(order.starts).diff();  // stays on the host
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
