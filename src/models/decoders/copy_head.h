#pragma once

#include "models/decoders/decoder.h"

namespace cognate::models {

/// Copy attention. One softmax runs over the source's tokens and a further slot, which stands for the vocabulary. A
/// word's probability is that slot's times its own in the vocabulary, plus those of the source's tokens that are it.
class CopyHead final : public nn::Module {
 public:
  static constexpr const char* kName = "copy_head";

  /// What it needs of a micro-batch of sources.
  struct Keys {
    std::vector<int64_t> offsets;
    at::Tensor vectors;  // [tokens, width]
    // [tokens] int64.
    at::Tensor ids;
    at::Tensor owners;  // the source that it is in
    at::Tensor firsts;  // the first token of that source with the same id
    OutputLayer words;  // of `ids`, with no gradient
  };

  /// Some states of a decoder, in the order of their sources, and what the vocabulary's softmax gave for each.
  struct Rows {
    at::Tensor states;             // [rows, width]
    std::vector<int64_t> offsets;  // of each source's rows, which may be none
    at::Tensor asked;              // [rows] int64: one word for each
    at::Tensor asked_scores;       // [rows]: their log-probabilities
    at::Tensor log_sums;           // [rows]: what a logit exceeds its log-probability by
  };

  /// Log-probabilities. Only `asked` has a gradient.
  struct Mixed {
    at::Tensor asked;       // [rows]
    at::Tensor vocabulary;  // [rows]: of that slot
    at::Tensor best;        // [rows, count]: of the likeliest other words in the source; minus infinity past the last
    at::Tensor best_ids;
  };

  CopyHead(const Encoder& encoder, const Decoder& decoder);

  Keys read(const Source& source, const OutputLayer& output) const;
  /// `barred` [vocabulary] is added to the best before they are chosen, if it is defined. It computes in fp32.
  Mixed mix(const Keys& keys, const Rows& rows, int64_t count, const at::Tensor& barred = {}) const;

  /// For sources of up to `max_length` tokens.
  Decoder::Bytes bytes_per_token(int64_t max_length, bool gpu) const;

 private:
  nn::Linear query_;
  nn::Linear key_;
  nn::Linear slot_;
};

}  // namespace cognate::models
