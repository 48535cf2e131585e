#include "models/decoders/decoder_options.h"

#include <spdlog/fmt/fmt.h>

#include <numeric>

namespace cognate::models {
namespace {

/// The kind of encoder that a kind of decoder needs, if any.
std::string_view encoder_kind_for(std::string_view decoder) {
  if (decoder == "codexglue") return "bert";
  if (decoder == "contracode_lstm") return "lstm";
  return decoder == "xlm" ? "xlm" : "";
}

}  // namespace

void DecoderOptions::declare(Section section) {
  section
      .add("kind", &kind,
           "A Transformer or an LSTM with attention, for any encoder; or the decoder of CodeXGLUE, TransCoder or "
           "ContraCode's LSTM. `auto` is `xlm` for that encoder, and else `transformer`.")
      .choices({"auto", "transformer", "lstm", "codexglue", "xlm", "contracode_lstm"})
      .fixed();
  section.add("layers", &layers, "`auto` is 1 for an LSTM, and else the encoder's number, at most 6.")
      .range(1, 256)
      .only_for("kind", {"auto", "transformer", "lstm", "codexglue", "xlm"})
      .fixed();
  section.add("heads", &heads, "Attention heads; `auto` is the encoder's. Must divide the width.")
      .range(1, kMaxWidth)
      .only_for("kind", {"auto", "transformer", "lstm", "codexglue", "xlm"})
      .fixed();
  section.add("feed_forward", &feed_forward, "The inner width of each layer; `auto` is the encoder's.")
      .range(1, 4 * kMaxWidth)
      .only_for("kind", {"auto", "transformer", "codexglue", "xlm"})
      .fixed();
  section.add("width", &width, "`auto` is the encoder's, which the other kinds always have.")
      .range(2, kMaxWidth)
      .only_for("kind", {"auto", "xlm"})
      .fixed();
  section.add("tied", &tied, "The output layer is the decoder's embedding.").only_for("kind", {"auto", "xlm"}).fixed();
  section.add("copy", &copy, "Copy attention: a token may also be copied from the input.").fixed();
  section
      .add("selective_read", &selective_read,
           "Each token that the decoder reads brings along the encoder's states where the input has that token.")
      .fixed();
  section
      .add("label_smoothing", &label_smoothing,
           "The share of each target that is spread over the whole vocabulary in training.")
      .range(0, 1)
      .below_most();
  section
      .add("max_length", &max_length,
           "Tokens of an output, with its two markers; `auto` is 16 for names, 512 for translations, and else 128.")
      .range(kShortestOutput, kLongestOutput);
  section.add("beam", &beam, "Hypotheses that the search keeps; 1 is greedy.").range(1, 256);
  section
      .add("length_penalty", &length_penalty,
           "The search divides a finished output's log-probability by its length to this power. More gives longer "
           "outputs.")
      .range(0, kMostLengthPenalty);
  section.add("block_repeats", &block_repeats, "No run of this many tokens stands twice in an output; 0 is off.")
      .range(0, kLongestOutput);
  section.add("consensus", &consensus,
              "Of the finished outputs, the search takes the one that shares the most words with the others, instead "
              "of the likeliest.");
}

std::string_view DecoderOptions::kind_beside(const ModelOptions& encoder) const {
  if (kind != "auto") return kind;
  return encoder.kind == "xlm" ? "xlm" : "transformer";
}

int64_t DecoderOptions::longest_output(const ModelOptions& encoder) const {
  const bool has_table = kind_beside(encoder) == "xlm" || kind == "codexglue";
  return has_table ? std::min(kLongestOutput, encoder.input_rules().longest) : kLongestOutput;
}

void DecoderOptions::resolve(const ModelOptions& encoder, int64_t usual_length) {
  kind = std::string(kind_beside(encoder));
  if (!layers) layers = kind.ends_with("lstm") ? 1 : std::min<int64_t>(6, *encoder.layers);
  const auto& theirs = encoder.own.get<AttentionOptions>();
  if (!width && kind == "xlm") width = encoder.width;
  if (!heads) heads = std::gcd(theirs.heads, width.value_or(encoder.width));
  if (!feed_forward) feed_forward = theirs.inner_width(encoder.width);
  if (!max_length) max_length = std::min(usual_length, longest_output(encoder));
}

std::string DecoderOptions::misfit(const ModelOptions& encoder) const {
  const std::string_view needed = encoder_kind_for(kind_beside(encoder));
  if (!needed.empty() && needed != encoder.kind)
    return fmt::format("decoder.kind is {}, which needs the model.kind {}; try transformer", kind, needed);
  if (needed != "xlm" && (width || !tied))
    return fmt::format("decoder.{} applies only to the kind xlm; remove it", width ? "width" : "tied");
  if (needed.empty() && encoder.width % 2 != 0)
    return fmt::format("decoder.kind needs an even model.width, not {}", encoder.width);
  if (max_length > longest_output(encoder)) {
    return fmt::format("decoder.max_length is {}, but the model has positions for {} tokens; lower it", *max_length,
                       longest_output(encoder));
  }
  const int64_t own = width.value_or(encoder.width);
  if (!heads || own % *heads == 0) return "";
  return fmt::format("decoder.heads is {}, which does not divide {}.width ({}); try {}", *heads,
                     width ? "decoder" : "model", own, std::gcd(*heads, own));
}

bool DecoderOptions::has_shape_of(const DecoderOptions& other) const {
  return kind == other.kind && layers == other.layers && heads == other.heads && width == other.width &&
         tied == other.tied && (kind == "lstm" || feed_forward == other.feed_forward);
}

}  // namespace cognate::models
