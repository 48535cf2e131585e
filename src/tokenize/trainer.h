#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "tokenize/tokenizer.h"

namespace cognate::tokenize {

constexpr int64_t kDefaultVocabSize = 8000;
constexpr int64_t kMinVocabSize = 500;
constexpr int64_t kMaxVocabSize = 1'000'000;

/// Learns a unigram model that keeps every byte, from a sample of bounded size of the lines that it is given.
/// The model depends on the set of lines and the vocabulary size alone.
class TokenizerTrainer {
 public:
  /// With kNamesAlike or kSplitNames as its `normalization`, the model keeps only what that does.
  explicit TokenizerTrainer(int64_t vocab_size, std::string_view normalization = {})
      : vocab_size_(vocab_size), normalization_(normalization) {}

  void add(std::string_view text);
  /// An estimate of the memory that `train` takes.
  int64_t training_bytes() const;

  /// The model has fewer pieces than asked if the text is too small to give that many.
  Tokenizer train() const;

 private:
  /// Each line of them starts with its space.
  void add_words(std::string_view words);
  void add_line(std::string_view line);

  int64_t vocab_size_;
  std::string_view normalization_;
  std::map<uint64_t, std::string> lines_;  // the distinct lines with the lowest hashes
  size_t bytes_ = 0;
  uint64_t hash_limit_ = UINT64_MAX;
};

}  // namespace cognate::tokenize
