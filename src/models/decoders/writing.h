#pragma once

// A model's decoder, with any copy head and selective read, in training and in a search.

#include <optional>

#include "kernels/vocabulary/best_words.h"
#include "losses/loss.h"
#include "models/decoders/copy_head.h"
#include "models/decoders/selective_read.h"
#include "models/model.h"

namespace cognate::models {

/// Each token of a target but the last predicts the next. Gives the sum of the cross-entropies, with label smoothing.
losses::Value writing_loss(const Model& model, const nn::Sequences& source, const nn::Sequences& target);

/// Of `writing_loss`, besides the encoder.
Decoder::Bytes writing_bytes_per_token(const Model& model);

/// The rows of a search over one micro-batch, which grow a token at a time. It starts with one row for each source, and
/// needs gradients to be off.
class Writing {
 public:
  /// Log-probabilities of each row's next token, on the host.
  struct Next {
    at::Tensor asked;   // [rows]
    at::Tensor scores;  // [rows, candidates], among which are the `count` likeliest other words
    at::Tensor ids;     // an id may stand twice in a row, and its higher score is then the true one
  };

  /// `languages` has the decoder's language for each source. `barred` [vocabulary] is minus infinity for
  /// the words that are no candidates, and else 0.
  Writing(const Model& model, const nn::Sequences& input, std::vector<int32_t> languages, at::Tensor barred);

  /// Reads one id for each row. Waits for the device.
  Next step(const std::vector<int32_t>& ids, int32_t asked, int64_t count);
  /// The next rows are copies of these, which must stay in the order of their sources.
  void keep(std::vector<int64_t> parents);

 private:
  TargetTokens place(const std::vector<int32_t>& ids);
  /// Of the rows of each source that `read_` holds.
  kernels::AttentionLayout layout();
  std::vector<int64_t> row_offsets() const;

  const Decoder& decoder_;
  const CopyHead* copy_;
  const SelectiveRead* selective_;
  at::Tensor barred_;
  kernels::WordRanker ranker_;
  std::unique_ptr<Stepper> stepper_;
  std::optional<CopyHead::Keys> keys_;
  SelectiveRead::Words words_;
  std::vector<int32_t> languages_;
  std::vector<int64_t> lengths_;  // of the sources
  nn::Tensors read_;
  std::vector<bool> is_read_;  // by source
  // By row.
  std::vector<int64_t> sources_;
  std::vector<int32_t> positions_;
};

}  // namespace cognate::models
