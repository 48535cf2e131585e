#include <ATen/ATen.h>
#include <spdlog/fmt/fmt.h>

#include <array>
#include <cmath>

#include "kernels/lstm.h"
#include "models/costs.h"
#include "models/encoder.h"

namespace cognate::models {
namespace {

/// PyTorch's bidirectional LSTM, under its parameter names, with no dropout between layers.
class BiLstm final : public Encoder {
 public:
  BiLstm(const ModelOptions& settings, int64_t vocab_size)
      : Encoder(settings, vocab_size, 2 * settings.width, 2 * *settings.layers * settings.width) {
    const int64_t width = settings.width;
    const Start start{Start::kUniform, 1 / std::sqrt(width)};
    for (int64_t i = 0; i < *settings.layers; ++i) {
      const auto direction = [&](std::string_view suffix) -> kernels::LstmWeights {
        const auto name = [&](std::string_view part) { return fmt::format("encoder.{}_l{}{}", part, i, suffix); };
        return {add(name("weight_ih"), {4 * width, i == 0 ? width : 2 * width}, start),
                add(name("weight_hh"), {4 * width, width}, start), add(name("bias_ih"), {4 * width}, start),
                add(name("bias_hh"), {4 * width}, start)};
      };
      layers_.push_back({direction(""), direction("_reverse")});
      end_layer();
    }
  }

  Footprint footprint(const Compute& compute) const override { return lstm_footprint(options(), compute); }
  double quadratic_work() const override { return 0; }

 private:
  States run(kernels::Hidden x, const Sequences& input, const kernels::Dropout& /*noise*/) const override {
    const at::Tensor ends = at::cat({input.starts.slice(0, 1) - 1, input.starts.slice(0, 0, -1)});
    std::vector<at::Tensor> finals;
    for (size_t i = 0; i < layers_.size(); ++i) {
      x = run_layer(i, x, input, [&layer = layers_[i], offsets = input.offsets](const kernels::Hidden& in) {
        return kernels::Hidden(kernels::bilstm(in.exact, offsets, layer));
      });
      // [last or first token, sequence, direction, width]: each direction ends at the other end.
      const at::Tensor at_ends = x.exact.index_select(0, ends).view({2, -1, 2, options().width});
      for (const int64_t direction : {0, 1}) finals.push_back(at_ends[direction].select(1, direction));
    }
    return {x.exact, at::cat(finals, 1)};
  }

  std::vector<std::array<kernels::LstmWeights, 2>> layers_;
};

std::unique_ptr<Encoder> make_bilstm(const ModelOptions& options, int64_t vocab_size) {
  return std::make_unique<BiLstm>(options, vocab_size);
}

}  // namespace

Family lstm_family() {
  return {
      .name = "lstm",
      .make = make_bilstm,
      .default_layers = 2,
      .micro_batch_tokens = 8192,
      .is_recurrent = true,
  };
}

}  // namespace cognate::models
