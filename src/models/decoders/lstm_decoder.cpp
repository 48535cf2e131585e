#include <ATen/ATen.h>
#include <spdlog/fmt/fmt.h>

#include "kernels/device.h"
#include "kernels/pooling.h"
#include "models/decoders/decoder.h"
#include "nn/layers/bilstm_layer.h"

namespace cognate::models {
namespace {

/// An LSTM that reads each token plus a summary of the source, and then attends to the source as Luong's does. What it
/// finds is not fed back, so that in training the attention is outside the loop over time.
class LstmDecoder final : public Decoder {
 public:
  LstmDecoder(const Encoder& encoder, const DecoderOptions& settings)
      : Decoder(encoder, settings),
        summary_(nn::Linear::add_to(*this, "summary", encoder.state_width(), width())),
        keys_(nn::Linear::add_to(*this, "keys_and_values", encoder.state_width(), 2 * width())) {
    for (int64_t i = 0; i < *settings.layers; ++i) {
      layers_.push_back(nn::add_lstm_weights(*this, "lstm", fmt::format("l{}", i), width(), width()));
    }
    query_ = nn::Linear::add_to(*this, "query", width(), width());
    mix_ = nn::Linear::add_to(*this, "mix", 2 * width(), width());
    norm_ = nn::LayerNorm::add_to(*this, "norm", width());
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
  /// A row has its summary, then each layer's state and cell.
  void read_source(const at::Tensor& memory, DecoderCache& cache) const override {
    cache.by_token = {keys_(memory)};
    cache.by_row = {summary_(kernels::mean_pool(memory, cache.offsets))};
    cache.by_row.resize(1 + 2 * layers_.size(), at::zeros_like(cache.by_row[0]));
  }

  at::Tensor attend(const at::Tensor& x, const DecoderCache& cache, const kernels::AttentionLayout& source,
                    const kernels::Dropout& dropout) const {
    const std::vector<at::Tensor> read = cache.by_token[0].chunk(2, 1);
    const at::Tensor found = kernels::attention(query_(x), read[0], read[1], source, {});
    return norm_(kernels::dropout(mix_(at::cat({x, found}, 1)).tanh(), dropout).to(at::kFloat));
  }

  at::Tensor run(at::Tensor x, const DecoderCache& cache, const kernels::AttentionLayout& source,
                 const kernels::Dropout& dropout) const override {
    std::vector<int64_t> owners;
    for (size_t i = 1; i < source.query_offsets.size(); ++i)
      owners.resize(source.query_offsets[i], static_cast<int64_t>(i) - 1);
    x = x + cache.by_row[0].index_select(0, kernels::upload(at::tensor(owners), x.device()));
    for (const kernels::LstmWeights& layer : layers_) x = kernels::packed_lstm(x, source.query_offsets, {&layer, 1});
    return attend(x, cache, source, dropout);
  }

  at::Tensor advance(at::Tensor x, DecoderCache& cache, const kernels::AttentionLayout& source) const override {
    x = x + cache.by_row[0];
    for (size_t i = 0; i < layers_.size(); ++i) {
      const kernels::LstmWeights& layer = layers_[i];
      at::Tensor& state = cache.by_row[1 + 2 * i];
      at::Tensor& cell = cache.by_row[2 + 2 * i];
      std::tie(state, cell) =
          at::lstm_cell(x, {state, cell}, layer.input, layer.recurrent, layer.input_bias, layer.recurrent_bias);
      x = state;
    }
    return attend(x, cache, source, {});
  }

  nn::Linear summary_;
  nn::Linear keys_;
  std::vector<kernels::LstmWeights> layers_;
  nn::Linear query_;
  nn::Linear mix_;
  nn::LayerNorm norm_;
};

}  // namespace

std::unique_ptr<Decoder> make_lstm_decoder(const Encoder& encoder, const DecoderOptions& options) {
  return std::make_unique<LstmDecoder>(encoder, options);
}

}  // namespace cognate::models
