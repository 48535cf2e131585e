#include <cmath>

#include "kernels/autocast.h"
#include "kernels/device.h"
#include "kernels/vocabulary/table.h"
#include "models/decoders/lstm_cell.h"
#include "nn/layers/bilstm_layer.h"

namespace cognate::models {
namespace {

class CellStepper final : public Stepper {
 public:
  explicit CellStepper(LstmCell cell) : cell_(std::move(cell)) {}

  at::Tensor advance(at::Tensor x, const nn::Tensors& /*read*/, const kernels::AttentionLayout& /*layout*/) override {
    return cell_.advance(x);
  }
  void keep(const kernels::Parents& parents) override { cell_.keep(parents.on_device); }

 private:
  LstmCell cell_;
};

/// ContraCode's decoder for an LSTM encoder: one layer with no attention and no position signal. Its first state is a
/// projection of the encoder's final states, and its first cell is learnt.
class ContraCodeLstmDecoder final : public Decoder {
 public:
  ContraCodeLstmDecoder(const Encoder& reader, const DecoderOptions& settings, std::vector<std::string> names)
      : Decoder(reader, settings, std::move(names)),
        start_in_(nn::Linear::add_to(*this, "start.0", reader.full_width("hidden"), width())),
        start_out_(nn::Linear::add_to(*this, "start.2", width(), width())),
        first_cell_(add_parameter("first_cell", {1, 1, width()}, nn::Init::constant(0))),
        weights_(nn::add_lstm_weights(*this, "lstm", "l0", width(), width())) {
    add_language_table("languages.weight", 1);
  }

  at::Tensor embed(const TargetTokens& tokens) const override {
    return with_language(kernels::look_up(encoder().embedding(), tokens.ids) * std::sqrt(width()), tokens);
  }
  nn::Tensors read_source(const Source& /*source*/) const override { return {}; }
  std::unique_ptr<Stepper> stepper(const Source& source) const override {
    return std::make_unique<CellStepper>(start(source));
  }

  Bytes bytes_per_token() const override {
    constexpr int64_t kVectors = 24;  // with their gradients
    return {0, kVectors * nn::kFloatBytes * width()};
  }

 private:
  LstmCell start(const Source& source) const {
    const at::Tensor state = start_out_(start_in_(source.states.finals).relu());
    return {&weights_, state, first_cell_[0].expand_as(state).contiguous()};
  }

  /// A position at a time, in fp32. Sorted by falling length, the sequences that have a position come first.
  at::Tensor run(at::Tensor x, const Source& source, const kernels::AttentionLayout& layout,
                 const kernels::Dropout& /*dropout*/) const override {
    const kernels::Autocast in_fp32(x.device(), at::kFloat);
    const std::vector<int64_t>& offsets = layout.query_offsets;
    const auto length_of = [&](int64_t sequence) { return offsets[sequence + 1] - offsets[sequence]; };
    std::vector<int64_t> order(offsets.size() - 1);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), length_of);
    std::vector<int64_t> tokens;
    std::vector<int64_t> counts(length_of(order[0]));
    for (int64_t position = 0; position < std::ssize(counts); ++position) {
      for (int64_t& count = counts[position]; count < std::ssize(order) && length_of(order[count]) > position; ++count)
        tokens.push_back(offsets[order[count]] + position);
    }
    const at::Tensor places = kernels::upload(at::tensor(tokens), x.device());
    LstmCell cell = start(source);
    cell.keep(kernels::upload(at::tensor(order), x.device()));
    nn::Tensors outputs;
    for (const at::Tensor& part : x.index_select(0, places).split_with_sizes(counts)) {
      cell = {&weights_, cell.state.slice(0, 0, part.size(0)), cell.cell.slice(0, 0, part.size(0))};
      outputs.push_back(cell.advance(part));
    }
    return at::empty_like(x).index_copy(0, places, at::cat(outputs));
  }

  nn::Linear start_in_;
  nn::Linear start_out_;
  at::Tensor first_cell_;
  kernels::LstmWeights weights_;
};

}  // namespace

std::unique_ptr<Decoder> make_contracode_lstm_decoder(const Encoder& encoder, const DecoderOptions& options,
                                                      std::vector<std::string> languages) {
  return std::make_unique<ContraCodeLstmDecoder>(encoder, options, std::move(languages));
}

}  // namespace cognate::models
