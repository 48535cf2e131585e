#pragma once

#include <memory>

#include "kernels/attention.h"
#include "losses/loss.h"
#include "models/decoders/decoder_options.h"
#include "models/encoder.h"

namespace cognate::models {

/// What a decoder keeps between tokens. Each source has the same number of rows, which stand together.
struct DecoderCache {
  /// Keeps these sources, and makes the rows copies of these.
  void keep(const std::vector<int64_t>& sources, const at::Tensor& rows);

  std::vector<int64_t> offsets;      // of each source's tokens
  std::vector<at::Tensor> by_token;  // [source tokens, ...]: the keys and values that all its rows share
  std::vector<at::Tensor> by_row;    // [rows, ...]
  int64_t position = 0;
};

/// Writes tokens from an encoder's states. It reads and scores them with that encoder's embedding.
class Decoder : public nn::Module {
 public:
  static constexpr const char* kName = "decoder";

  /// The bytes that a forward and backward pass holds for each token of a micro-batch.
  struct Bytes {
    int64_t source;
    int64_t target;
  };

  const DecoderOptions& options() const { return options_; }
  /// [target tokens, width], each from the tokens up to it. `memory` holds the encoder's states of `source`.
  at::Tensor states(const at::Tensor& memory, const nn::Sequences& source, const nn::Sequences& target) const;
  /// The cross-entropy of the tokens that follow, summed.
  losses::Value loss(const at::Tensor& states, const at::Tensor& next, const nn::Compute& compute) const;

  /// With one row for each source. These two compute in fp32.
  DecoderCache start(const at::Tensor& memory, const nn::Sequences& source) const;
  /// Reads `ids` [rows], and gives the log-probabilities [rows, vocabulary] of the next token.
  at::Tensor step(DecoderCache& cache, const at::Tensor& ids) const;

  virtual Bytes bytes_per_token() const = 0;

 protected:
  /// `encoder` must outlive it.
  Decoder(const Encoder& encoder, DecoderOptions options) : encoder_(encoder), options_(std::move(options)) {}

  int64_t width() const { return encoder_.options().width; }
  /// A cache with what this kind derives from the source.
  virtual void read_source(const at::Tensor& memory, DecoderCache& cache) const = 0;
  /// x [target tokens, width] holds whole sequences, which `source` lays out as its queries.
  virtual at::Tensor run(at::Tensor x, const DecoderCache& cache, const kernels::AttentionLayout& source,
                         const kernels::Dropout& dropout) const = 0;
  /// x [rows, width] holds one token of each row.
  virtual at::Tensor advance(at::Tensor x, DecoderCache& cache, const kernels::AttentionLayout& source) const = 0;

 private:
  at::Tensor embed(const at::Tensor& ids, const at::Tensor& signal) const;

  const Encoder& encoder_;
  DecoderOptions options_;
};

std::unique_ptr<Decoder> make_decoder(const Encoder& encoder, const DecoderOptions& options);

/// 0, step, ..., count * step.
std::vector<int64_t> even_offsets(int64_t count, int64_t step);

}  // namespace cognate::models
