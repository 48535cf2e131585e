#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/random.h"

namespace sentencepiece {
class SentencePieceProcessor;
}

namespace cognate::tokenize {

struct Encoded {
  std::vector<int32_t> ids;
  bool truncated = false;
};

/// A SentencePiece model with its text normalisation. Copies share the model, and every method is thread-safe.
class Tokenizer {
 public:
  /// `source` names the model in messages.
  Tokenizer(std::string serialized, const std::string& source);
  static Tokenizer load(const std::filesystem::path& path);

  /// `<s>`, at most `max_length - 2` pieces, `</s>`.
  Encoded encode(std::string_view text, int64_t max_length) const { return sample(text, max_length, 0, Random(0)); }
  /// As `encode`, but draws one of the ways to split the text. A lower `alpha` gives more variety, except that 0 gives
  /// the most likely split. The result depends on the arguments alone.
  Encoded sample(std::string_view text, int64_t max_length, double alpha, Random random) const;
  /// For a model that `cognate tokenizer` made, exactly the bytes that were encoded.
  std::string decode(std::span<const int32_t> ids) const;

  int64_t vocab_size() const;
  /// "contracode" for a model with ContraCode's `[EOL]` piece, else "none".
  std::string_view normalization() const { return contracode_ ? "contracode" : "none"; }
  const std::string& serialized() const { return *serialized_; }

 private:
  void append_pieces(std::string_view text, double alpha, Random& random, std::vector<int32_t>& ids) const;

  std::shared_ptr<const std::string> serialized_;
  std::shared_ptr<sentencepiece::SentencePieceProcessor> processor_;
  std::vector<int32_t> byte_ids_;  // empty if the model has no pieces for single bytes
  size_t longest_piece_ = 0;
  bool contracode_ = false;
};

}  // namespace cognate::tokenize
