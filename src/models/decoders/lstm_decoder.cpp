#include <spdlog/fmt/fmt.h>

#include "kernels/device.h"
#include "kernels/pooling.h"
#include "models/decoders/lstm_cell.h"
#include "nn/layers/bilstm_layer.h"

namespace cognate::models {
namespace {

/// An LSTM that reads each token plus a summary of the source, and then attends to the source as Luong's does. What it
/// finds is not fed back, so that in training the attention is outside the loop over time.
class LstmDecoder final : public Decoder {
 public:
  LstmDecoder(const Encoder& reader, const DecoderOptions& settings, std::vector<std::string> names)
      : Decoder(reader, settings, std::move(names)),
        summary_(nn::Linear::add_to(*this, "summary", reader.state_width(), width())),
        keys_(nn::Linear::add_to(*this, "keys_and_values", reader.state_width(), 2 * width())) {
    add_language_table("languages.weight", 1);
    for (int64_t i = 0; i < *settings.layers; ++i) {
      layers_.push_back(nn::add_lstm_weights(*this, "lstm", fmt::format("l{}", i), width(), width()));
    }
    query_ = nn::Linear::add_to(*this, "query", width(), width());
    mix_ = nn::Linear::add_to(*this, "mix", 2 * width(), width());
    norm_ = nn::LayerNorm::add_to(*this, "norm", width());
  }

  nn::Tensors read_source(const Source& source) const override { return {keys_(source.states.tokens)}; }
  std::unique_ptr<Stepper> stepper(const Source& source) const override {
    return std::make_unique<Steps>(*this, summary_of(source));
  }

  Bytes bytes_per_token() const override {
    // In vectors of the width, with their gradients.
    constexpr int64_t kForSource = 12;
    constexpr int64_t kForLayer = 20;
    constexpr int64_t kForAttention = 16;
    const int64_t vector = nn::kFloatBytes * width();
    return {kForSource * vector, (kForLayer * std::ssize(layers_) + kForAttention) * vector};
  }

 private:
  class Steps final : public Stepper {
   public:
    Steps(const LstmDecoder& decoder, at::Tensor summary) : decoder_(decoder), summary_(std::move(summary)) {
      const at::Tensor zeros = at::zeros_like(summary_);
      for (const kernels::LstmWeights& layer : decoder.layers_) cells_.push_back({&layer, zeros, zeros});
    }

    at::Tensor advance(at::Tensor x, const nn::Tensors& read, const kernels::AttentionLayout& layout) override {
      x = x + summary_;
      for (LstmCell& cell : cells_) x = cell.advance(x);
      return decoder_.attend(x, read[0], layout, {});
    }

    void keep(const kernels::Parents& parents) override {
      summary_ = summary_.index_select(0, parents.on_device);
      for (LstmCell& cell : cells_) cell.keep(parents.on_device);
    }

   private:
    const LstmDecoder& decoder_;
    at::Tensor summary_;
    std::vector<LstmCell> cells_;
  };

  at::Tensor summary_of(const Source& source) const {
    return summary_(kernels::mean_pool(source.states.tokens, source.input.offsets));
  }

  at::Tensor attend(const at::Tensor& x, const at::Tensor& keys_and_values, const kernels::AttentionLayout& layout,
                    const kernels::Dropout& dropout) const {
    const std::vector<at::Tensor> read = keys_and_values.chunk(2, 1);
    const at::Tensor found = kernels::attention(query_(x), read[0], read[1], layout, {});
    return norm_(kernels::dropout(mix_(at::cat({x, found}, 1)).tanh(), dropout).to(at::kFloat));
  }

  at::Tensor run(at::Tensor x, const Source& source, const kernels::AttentionLayout& layout,
                 const kernels::Dropout& dropout) const override {
    const nn::Tensors read = read_source(source);
    x = x +
        summary_of(source).index_select(0, kernels::upload(at::tensor(owners_of(layout.query_offsets)), x.device()));
    for (const kernels::LstmWeights& layer : layers_) x = kernels::packed_lstm(x, layout.query_offsets, {&layer, 1});
    return attend(x, read[0], layout, dropout);
  }

  nn::Linear summary_;
  nn::Linear keys_;
  std::vector<kernels::LstmWeights> layers_;
  nn::Linear query_;
  nn::Linear mix_;
  nn::LayerNorm norm_;
};

}  // namespace

std::unique_ptr<Decoder> make_lstm_decoder(const Encoder& encoder, const DecoderOptions& options,
                                           std::vector<std::string> languages) {
  return std::make_unique<LstmDecoder>(encoder, options, std::move(languages));
}

}  // namespace cognate::models
