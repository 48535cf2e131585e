#include "models/decoders/decoder_options.h"

#include <spdlog/fmt/fmt.h>

#include <numeric>

namespace cognate::models {

void DecoderOptions::declare(Section section) {
  section.add("kind", &kind, "A Transformer, or an LSTM with attention. It has the encoder's width and embedding.")
      .choices({"transformer", "lstm"})
      .fixed();
  section.add("layers", &layers, "`auto` is the encoder's number, at most 6, for the Transformer, and 1 for the LSTM.")
      .range(1, 256)
      .fixed();
  section.add("heads", &heads, "Attention heads; `auto` is the encoder's. Must divide the width.")
      .range(1, kMaxWidth)
      .fixed();
  section.add("feed_forward", &feed_forward, "The inner width of each layer; `auto` is the encoder's.")
      .range(1, 4 * kMaxWidth)
      .only_for("kind", {"transformer"})
      .fixed();
  section.add("max_length", &max_length, "Tokens of an output, with its two markers; `auto` is 16 for names, else 128.")
      .range(3, 4096);
  section.add("beam", &beam, "Hypotheses that the search keeps; 1 is greedy.").range(1, 256);
}

void DecoderOptions::resolve(const ModelOptions& encoder, int64_t usual_length) {
  if (!layers) layers = kind == "lstm" ? 1 : std::min<int64_t>(6, *encoder.layers);
  const auto& theirs = encoder.own.get<AttentionOptions>();
  if (!heads) heads = std::gcd(theirs.heads, encoder.width);
  if (!feed_forward) feed_forward = theirs.inner_width(encoder.width);
  if (!max_length) max_length = usual_length;
}

std::string DecoderOptions::misfit(const ModelOptions& encoder) const {
  if (encoder.width % 2 != 0) return fmt::format("decoder.kind needs an even model.width, not {}", encoder.width);
  if (!heads || encoder.width % *heads == 0) return "";
  return fmt::format("decoder.heads is {}, which does not divide model.width ({}); try {}", *heads, encoder.width,
                     std::gcd(*heads, encoder.width));
}

bool DecoderOptions::has_shape_of(const DecoderOptions& other) const {
  return kind == other.kind && layers == other.layers && heads == other.heads &&
         (kind == "lstm" || feed_forward == other.feed_forward);
}

}  // namespace cognate::models
