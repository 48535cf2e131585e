#pragma once

#include <ATen/ATen.h>

#include "kernels/lstm/lstm.h"
#include "models/decoders/decoder.h"

namespace cognate::models {

/// One layer of an LSTM, a token at a time.
struct LstmCell {
  at::Tensor advance(const at::Tensor& x) {
    std::tie(state, cell) = at::lstm_cell(x, {state, cell}, weights->input, weights->recurrent, weights->input_bias,
                                          weights->recurrent_bias);
    return state;
  }

  void keep(const at::Tensor& rows) {
    state = state.index_select(0, rows);
    cell = cell.index_select(0, rows);
  }

  const kernels::LstmWeights* weights;
  at::Tensor state, cell;  // [rows, width]
};

}  // namespace cognate::models
