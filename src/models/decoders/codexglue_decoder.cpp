#include <ATen/ATen.h>
#include <spdlog/fmt/fmt.h>

#include "models/decoders/stacked_decoder.h"

namespace cognate::models {
namespace {

/// The decoder of CodeXGLUE's code-to-text. Its tokens pass the whole embedding block of a BERT or RoBERTa. PyTorch's
/// layers follow, and then a linear layer with tanh.
class CodeXGlueDecoder final : public StackedDecoder {
 public:
  CodeXGlueDecoder(const Encoder& reader, const DecoderOptions& settings, std::vector<std::string> names)
      : StackedDecoder(reader, settings, std::move(names)),
        block_(dynamic_cast<const nn::LearnedEmbedding&>(reader.embedding_block())) {
    add_language_table("languages.weight", *reader.options().embedding_std);
    for (int64_t i = 0; i < *settings.layers; ++i)
      add_layer(DecoderLayer::add_to(*this, fmt::format("layers.{}.", i), width(), settings));
    dense_ = nn::Linear::add_to(*this, "dense", width(), width());
  }

  at::Tensor embed(const TargetTokens& tokens) const override {
    return with_language(block_.of_rows(tokens.ids, tokens.positions + (block_.padding_id() + 1), {}), tokens);
  }
  int64_t unplaced_id() const override { return block_.padding_id(); }
  bool writes_any_token() const override { return true; }
  at::Tensor finish(const at::Tensor& x) const override { return dense_(x).tanh(); }

 private:
  const nn::LearnedEmbedding& block_;
  nn::Linear dense_;
};

}  // namespace

std::unique_ptr<Decoder> make_codexglue_decoder(const Encoder& encoder, const DecoderOptions& options,
                                                std::vector<std::string> languages) {
  return std::make_unique<CodeXGlueDecoder>(encoder, options, std::move(languages));
}

}  // namespace cognate::models
