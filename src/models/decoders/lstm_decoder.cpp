#include <ATen/ATen.h>
#include <spdlog/fmt/fmt.h>

#include <cmath>

#include "kernels/device.h"
#include "kernels/lstm.h"
#include "kernels/pooling.h"
#include "models/decoders/decoder.h"

namespace cognate::models {
namespace {

/// An LSTM that reads each token plus a summary of the source, and then attends to the source as Luong's does. What it
/// finds is not fed back, so that in training the attention is outside the loop over time.
class LstmDecoder final : public Decoder {
 public:
  LstmDecoder(const Encoder& encoder, const DecoderOptions& settings)
      : Decoder(encoder, settings),
        summary_(add_linear("summary", encoder.output_width("mean"), width())),
        keys_(add_linear("keys_and_values", encoder.output_width("mean"), 2 * width())) {
    const Start start{Start::kUniform, 1 / std::sqrt(width())};
    for (int64_t i = 0; i < *settings.layers; ++i) {
      const auto name = [&](std::string_view part) { return fmt::format("lstm.{}_l{}", part, i); };
      layers_.push_back({add(name("weight_ih"), {4 * width(), width()}, start),
                         add(name("weight_hh"), {4 * width(), width()}, start),
                         add(name("bias_ih"), {4 * width()}, start), add(name("bias_hh"), {4 * width()}, start)});
    }
    query_ = add_linear("query", width(), width());
    mix_ = add_linear("mix", 2 * width(), width());
    norm_ = add_layer_norm("norm", width());
  }

  Bytes bytes_per_token() const override { return {4 * 12 * width(), 4 * width() * (20 * std::ssize(layers_) + 16)}; }

 private:
  /// A row has its summary, then each layer's state and cell.
  void read_source(const at::Tensor& memory, DecoderCache& cache) const override {
    cache.by_token = {keys_(memory)};
    cache.by_row = {summary_(kernels::mean_pool(memory, cache.offsets))};
    cache.by_row.resize(1 + 2 * layers_.size(), at::zeros_like(cache.by_row[0]));
  }

  at::Tensor attend(const at::Tensor& x, const DecoderCache& cache, const kernels::AttentionLayout& source,
                    const kernels::Dropout& noise) const {
    const std::vector<at::Tensor> read = cache.by_token[0].chunk(2, 1);
    const at::Tensor found = kernels::attention(query_(x), read[0], read[1], source, {});
    return norm_(kernels::dropout(mix_(at::cat({x, found}, 1)).tanh(), noise).to(at::kFloat));
  }

  at::Tensor run(at::Tensor x, const DecoderCache& cache, const kernels::AttentionLayout& source,
                 const kernels::Dropout& noise) const override {
    std::vector<int64_t> owners;
    for (size_t i = 1; i < source.query_offsets.size(); ++i)
      owners.resize(source.query_offsets[i], static_cast<int64_t>(i) - 1);
    x = x + cache.by_row[0].index_select(0, kernels::upload(at::tensor(owners), x.device()));
    for (const kernels::LstmWeights& layer : layers_) x = kernels::packed_lstm(x, source.query_offsets, {&layer, 1});
    return attend(x, cache, source, noise);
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

  Linear summary_;
  Linear keys_;
  std::vector<kernels::LstmWeights> layers_;
  Linear query_;
  Linear mix_;
  LayerNorm norm_;
};

}  // namespace

std::unique_ptr<Decoder> make_lstm_decoder(const Encoder& encoder, const DecoderOptions& options) {
  return std::make_unique<LstmDecoder>(encoder, options);
}

}  // namespace cognate::models
