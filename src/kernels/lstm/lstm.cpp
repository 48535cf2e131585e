// The CPU's LSTM. Only the recurrent product stays in the time loop; those for the inputs and for the weights'
// gradients span all steps. A thread takes one direction of some sequences from end to end, so no step waits for
// another thread.

#include "kernels/lstm/lstm.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "kernels/autocast.h"
#include "kernels/cpu/loops.h"
#include "kernels/function.h"
#include "kernels/matmul.h"
#include "kernels/packed/packed_matrix.h"
#include "kernels/tasks.h"

namespace cognate::kernels {
namespace {

/// Sequences that take their steps together in one direction, longest first.
struct Cohort {
  int64_t length(int64_t i) const { return offsets[sequences[i] + 1] - offsets[sequences[i]]; }
  /// How many have a step t.
  int64_t running(int64_t t) const {
    int64_t count = 0;
    while (count < std::ssize(sequences) && length(count) > t) ++count;
    return count;
  }
  /// The row of x [tokens, any width] for step t of a sequence. Null before the first step.
  float* row(const at::Tensor& x, int64_t i, int64_t t) const {
    if (t < 0) return nullptr;
    const int64_t token = offsets[sequences[i]] + (direction == 0 ? t : length(i) - 1 - t);
    return x.data_ptr<float>() + token * x.stride(0);
  }

  const std::vector<int64_t>& offsets;
  std::span<const int64_t> sequences;
  int64_t direction;
};

template <typename Work>
void for_each_cohort(const std::vector<int64_t>& offsets, const Work& work) {
  const size_t largest = 8 * cpu::plain_multiplier().rows;
  std::vector<int64_t> order(offsets.size() - 1);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int64_t i) { return offsets[i + 1] - offsets[i]; });
  std::vector<std::vector<int64_t>> piles((at::get_num_threads() + 1) / 2);
  for (size_t i = 0; i < order.size(); ++i) piles[i % piles.size()].push_back(order[i]);
  for_each_task(2 * std::ssize(piles), [&](int64_t task) {
    const std::span<const int64_t> pile = piles[task / 2];
    for (size_t first = 0; first < pile.size(); first += largest) {
      work(Cohort{offsets, pile.subspan(first, std::min(largest, pile.size() - first)), task % 2});
    }
  });
}

/// The right side of every step's product, packed once. Those have too few rows to gain from pairing.
PackedMatrix pack_recurrence(const at::Tensor& matrix) { return {matrix, cpu::plain_multiplier()}; }

/// What one direction keeps for the backward pass. The last three have a row for each token.
struct Direction {
  at::Tensor input_weight, recurrent, gates, cells, hidden;
};

void run_forward(const Cohort& cohort, const Direction& own, const PackedMatrix& recurrence) {
  const int64_t width = own.cells.size(1);
  std::vector<float> states(cohort.sequences.size() * width);
  std::vector<float> carried(4 * states.size());
  for (int64_t t = 0; t < cohort.length(0); ++t) {
    const int64_t count = cohort.running(t);
    if (t > 0) recurrence.multiply(states.data(), carried.data(), count);
    for (int64_t i = 0; i < count; ++i) {
      cpu::lstm_cell(cohort.row(own.gates, i, t), &carried[i * 4 * width], cohort.row(own.cells, i, t - 1),
                     cohort.row(own.cells, i, t), &states[i * width], width);
      std::copy_n(&states[i * width], width, cohort.row(own.hidden, i, t));
    }
  }
}

void run_backward(const Cohort& cohort, const Direction& own, const PackedMatrix& recurrence,
                  const at::Tensor& grad_hidden, const at::Tensor& grad_gates) {
  const int64_t width = own.cells.size(1);
  std::vector<float> carried(cohort.sequences.size() * width);
  std::vector<float> grad_cells(carried.size());
  std::vector<float> step(4 * carried.size());
  for (int64_t t = cohort.length(0) - 1; t >= 0; --t) {
    const int64_t count = cohort.running(t);
    for (int64_t i = 0; i < count; ++i) {
      cpu::lstm_cell_backward(cohort.row(own.gates, i, t), cohort.row(own.cells, i, t - 1), cohort.row(own.cells, i, t),
                              cohort.row(grad_hidden, i, t), &carried[i * width], &grad_cells[i * width],
                              &step[i * 4 * width], width);
      std::copy_n(&step[i * 4 * width], 4 * width, cohort.row(grad_gates, i, t));
    }
    if (t > 0) recurrence.multiply(step.data(), carried.data(), count);
  }
}

/// Each token's state of the step before, or zeros.
at::Tensor previous_states(const at::Tensor& hidden, const std::vector<int64_t>& offsets, int64_t direction) {
  at::Tensor previous = at::empty(hidden.sizes(), at::kFloat);
  const int64_t moved = hidden.size(0) - 1;
  previous.narrow(0, 1 - direction, moved).copy_(hidden.narrow(0, direction, moved));
  return previous.index_fill_(0, at::tensor(offsets).narrow(0, direction, std::ssize(offsets) - 1) - direction, 0);
}

struct BiLstm : Function<BiLstm> {
  /// `weights` are the input weight, the recurrent weight and the bias of one direction, then of the other.
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, at::TensorList weights,
                            const std::vector<int64_t>* offsets) {
    const int64_t width = weights[1].size(1);
    at::Tensor out = at::empty({x.size(0), 2 * width}, at::kFloat);
    const auto prepare = [&](int64_t d) {
      return Direction{weights[3 * d], weights[3 * d + 1], kernels::matmul(x, weights[3 * d].t(), weights[3 * d + 2]),
                       at::empty({x.size(0), width}, at::kFloat), out.narrow(1, d * width, width)};
    };
    const std::array both{prepare(0), prepare(1)};
    const std::array recurrences{pack_recurrence(both[0].recurrent.t()), pack_recurrence(both[1].recurrent.t())};
    for_each_cohort(*offsets, [&](const Cohort& cohort) {
      run_forward(cohort, both[cohort.direction], recurrences[cohort.direction]);
    });
    variable_list saved{x, out};
    for (const Direction& own : both)
      saved.insert(saved.end(), {own.input_weight, own.recurrent, own.gates, own.cells});
    context->save_for_backward(saved);
    save_value(context, *offsets);
    return out;
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const variable_list saved = context->get_saved_variables();
    const auto& offsets = saved_value<std::vector<int64_t>>(context);
    const variable_list hidden = saved[1].chunk(2, 1);
    const std::array both{Direction{saved[2], saved[3], saved[4], saved[5], hidden[0]},
                          Direction{saved[6], saved[7], saved[8], saved[9], hidden[1]}};
    const std::array grad_gates{at::empty_like(both[0].gates), at::empty_like(both[1].gates)};
    {
      const variable_list grad_hidden = grads[0].contiguous().chunk(2, 1);
      const std::array recurrences{pack_recurrence(both[0].recurrent), pack_recurrence(both[1].recurrent)};
      for_each_cohort(offsets, [&](const Cohort& cohort) {
        const int64_t d = cohort.direction;
        run_backward(cohort, both[d], recurrences[d], grad_hidden[d], grad_gates[d]);
      });
    }
    variable_list result(8);
    for (const int64_t d : {0, 1}) {
      result[1 + 3 * d] = kernels::matmul(grad_gates[d].t(), saved[0]);
      result[2 + 3 * d] = kernels::matmul(grad_gates[d].t(), previous_states(hidden[d], offsets, d));
      result[3 + 3 * d] = grad_gates[d].sum(0);
    }
    result[0] =
        kernels::matmul(grad_gates[1], both[1].input_weight, kernels::matmul(grad_gates[0], both[0].input_weight));
    return result;
  }
};

}  // namespace

at::Tensor bilstm(const at::Tensor& x, const std::vector<int64_t>& offsets, const std::array<LstmWeights, 2>& weights) {
  if (!x.is_cpu()) return packed_lstm(x, offsets, weights);
  const Autocast off(x.device(), at::kFloat);
  variable_list parts;
  for (const LstmWeights& own : weights) {
    parts.insert(parts.end(), {own.input, own.recurrent.contiguous(), own.input_bias + own.recurrent_bias});
  }
  return BiLstm::apply(x, at::TensorList(parts), &offsets);
}

}  // namespace cognate::kernels
