// A stand-in for cuDNN's LSTM of one layer on packed sequences, and for the fused cell.

#include "kernels/lstm/lstm.h"

#include <torch/csrc/autograd/autograd.h>
#include <torch/library.h>

#include "kernels/function.h"
#include "simulated/card.h"

namespace cognate::simulated {
namespace {

using kernels::variable_list;

/// cuDNN uses the weights in place only if they lie in one buffer: all matrices, and then all biases.
void check_weight_buffer(at::TensorList weights) {
  int64_t next = 0;
  for (const int64_t dimensions : {2, 1}) {
    for (const at::Tensor& weight : weights) {
      if (weight.dim() != dimensions) continue;
      TORCH_CHECK(weight.is_alias_of(weights[0]) && weight.is_contiguous() && weight.storage_offset() == next,
                  "RNN module weights are not part of single contiguous chunk of memory");
      next += weight.numel();
    }
  }
}

/// x has the rows of each time step together, `counts` of them. The rest of `inputs` are the weights.
at::Tensor run_lstm(const variable_list& inputs, const at::Tensor& counts) {
  const auto steps = counts.accessor<int64_t, 1>();
  std::vector<int64_t> rows;
  std::vector<int64_t> offsets{0};
  for (int64_t sequence = 0; sequence < steps[0]; ++sequence) {
    for (int64_t t = 0, first = 0; t < steps.size(0) && steps[t] > sequence; first += steps[t++])
      rows.push_back(first + sequence);
    offsets.push_back(std::ssize(rows));
  }
  TORCH_CHECK(std::ssize(rows) == inputs[0].size(0), "the batch sizes must not grow, and must sum to the rows");
  const auto direction = [&](size_t first) {
    return kernels::LstmWeights{inputs[first], inputs[first + 1], inputs[first + 2], inputs[first + 3]};
  };
  const at::Tensor order = at::tensor(rows);
  const at::Tensor x = inputs[0].index_select(0, order);
  const at::Tensor states = inputs.size() > 5 ? kernels::bilstm(x, offsets, {direction(1), direction(5)})
                                              : kernels::plain_lstm(x, offsets, direction(1), /*reverse=*/false);
  return states.index_select(0, order.argsort());
}

/// One operation each way, which keeps the host's graph between them.
struct PackedLstm : kernels::Function<PackedLstm> {
  static at::Tensor forward(kernels::AutogradContext* context, at::TensorList given, const at::Tensor* counts,
                            bool trains) {
    count_operation();
    const at::AutoGradMode graph(trains);
    variable_list inputs;
    for (const at::Tensor& x : given) inputs.push_back(on_host(x).to(at::kFloat).requires_grad_(trains));
    const at::Tensor states = run_lstm(inputs, *counts);
    const at::NoGradGuard no_grad;
    context->save_for_backward({given[0]});
    kernels::save_value(context, std::make_shared<std::pair<variable_list, at::Tensor>>(inputs, states));
    return on_device(states.detach().to(given[0].scalar_type(), false, /*copy=*/true), given[0].device());
  }

  static variable_list backward(kernels::AutogradContext* context, const variable_list& grads) {
    count_operation();
    const auto [inputs, states] =
        std::move(*kernels::saved_value<std::shared_ptr<std::pair<variable_list, at::Tensor>>>(context));
    TORCH_CHECK(states.requires_grad(), "cudnn RNN backward can only be called in training mode");
    variable_list result = torch::autograd::grad({states}, inputs, {on_host(grads[0]).to(at::kFloat)});
    for (at::Tensor& grad : result)
      grad = on_device(grad.to(grads[0].scalar_type(), false, /*copy=*/true), grads[0].device());
    result.resize(result.size() + 2);
    return result;
  }
};

/// The final states are left undefined, so that code which starts to use them fails.
std::tuple<at::Tensor, at::Tensor, at::Tensor> packed_lstm(const at::Tensor& x, const at::Tensor& counts,
                                                           at::TensorList start, at::TensorList weights,
                                                           bool has_biases, int64_t layers, double dropout, bool trains,
                                                           bool bidirectional) {
  const int64_t directions = bidirectional ? 2 : 1;
  TORCH_CHECK(has_biases && layers == 1 && dropout == 0, "only one layer, with biases, is simulated");
  TORCH_CHECK(x.scalar_type() == at::kFloat || x.scalar_type() == at::kHalf, "LibTorch does not give cuDNN ",
              x.scalar_type());
  TORCH_CHECK(counts.is_cpu(), "batch_sizes tensor should be on CPU");
  TORCH_CHECK(std::ssize(weights) == 4 * directions && weights[0].dtype() == x.dtype(), "the weights do not fit");
  for (const at::Tensor& state : start) {
    TORCH_CHECK(state.dtype() == x.dtype() &&
                    state.sizes() == at::IntArrayRef({directions, counts[0].item<int64_t>(), weights[1].size(1)}),
                "the first state does not fit");
    TORCH_CHECK(!on_host(state).any().item<bool>(), "only a first state of zeros is simulated");
  }
  check_weight_buffer(weights);
  variable_list inputs{x};
  inputs.insert(inputs.end(), weights.begin(), weights.end());
  return {PackedLstm::apply(at::TensorList(inputs), &counts, trains), {}, {}};
}

std::tuple<at::Tensor, at::Tensor, at::Tensor> fused_cell(const at::Tensor& from_input, const at::Tensor& from_state,
                                                          const at::Tensor& cell,
                                                          const std::optional<at::Tensor>& input_bias,
                                                          const std::optional<at::Tensor>& state_bias) {
  const std::vector<at::Tensor> gates = (from_input + input_bias.value() + from_state + state_bias.value()).chunk(4, 1);
  const at::Tensor next = gates[0].sigmoid() * gates[2].tanh() + gates[1].sigmoid() * cell;
  return {gates[3].sigmoid() * next.tanh(), next, {}};
}

}  // namespace

TORCH_LIBRARY_IMPL(aten, AutogradCUDA, library) {
  library.impl("lstm.data", packed_lstm);
  library.impl("_thnn_fused_lstm_cell", fused_cell);
}

}  // namespace cognate::simulated
