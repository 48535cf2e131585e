#pragma once

#include <array>

#include "kernels/lstm/lstm.h"
#include "nn/layers/layer.h"

namespace cognate::nn {

/// Adds one direction of one layer, under PyTorch's names: `prefix`.weight_ih_`suffix` and so on.
kernels::LstmWeights add_lstm_weights(Module& module, std::string_view prefix, std::string_view suffix, int64_t inputs,
                                      int64_t width);

/// One layer of a bidirectional LSTM. Its output has both directions' states side by side.
class BiLstmLayer final : public Layer {
 public:
  BiLstmLayer(kernels::LstmWeights forwards, kernels::LstmWeights backwards)
      : directions_{std::move(forwards), std::move(backwards)} {}

  kernels::Hidden forward(kernels::Hidden x, const Pass& pass, const kernels::Dropout& dropout) const override;
  Footprint footprint(const Compute& compute, double dropout_rate) const override;
  void onnx(OnnxBuilder& graph, OnnxStates& states) const override;
  Tensors parameters() const override;
  int64_t output_width() const override { return 2 * width(); }
  int64_t final_width() const override { return 2 * width(); }
  Tensors final_states(const at::Tensor& output, const Pass& pass) const override;

 private:
  int64_t width() const { return directions_[0].recurrent.size(1); }
  int64_t input_width() const { return directions_[0].input.size(1); }

  std::array<kernels::LstmWeights, 2> directions_;
};

}  // namespace cognate::nn
