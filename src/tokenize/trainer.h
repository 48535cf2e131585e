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
  /// With `names_alike`, the model keeps only what `make_names_alike` does.
  explicit TokenizerTrainer(int64_t vocab_size, bool names_alike = false)
      : vocab_size_(vocab_size), names_alike_(names_alike) {}

  void add(std::string_view text);
  /// An estimate of the memory that `train` takes.
  int64_t training_bytes() const;

  /// The model has fewer pieces than asked if the text is too small to give that many.
  Tokenizer train() const;

 private:
  void add_line(std::string_view line);

  int64_t vocab_size_;
  bool names_alike_;
  std::map<uint64_t, std::string> lines_;  // the distinct lines with the lowest hashes
  size_t bytes_ = 0;
  uint64_t hash_limit_ = UINT64_MAX;
};

}  // namespace cognate::tokenize
