#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

namespace cognate::metrics {

/// Papineni's BLEU-4 over a whole corpus, with no smoothing, from 0 to 100.
class CorpusBleu {
 public:
  void add(std::span<const std::string> predicted, std::span<const std::string> truth);
  double score() const;

 private:
  static constexpr size_t kLongestGram = 4;

  std::array<int64_t, kLongestGram> matches_{};
  std::array<int64_t, kLongestGram> guesses_{};
  int64_t true_length_ = 0;
};

}  // namespace cognate::metrics
