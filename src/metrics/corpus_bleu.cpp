#include "metrics/corpus_bleu.h"

#include <cmath>
#include <map>
#include <vector>

namespace cognate::metrics {

void CorpusBleu::add(std::span<const std::string> predicted, std::span<const std::string> truth) {
  using Gram = std::vector<std::string_view>;
  true_length_ += std::ssize(truth);
  for (size_t length = 1; length <= kLongestGram; ++length) {
    const auto gram_at = [&](std::span<const std::string> tokens, size_t first) {
      const auto part = tokens.subspan(first, length);
      return Gram(part.begin(), part.end());
    };
    std::map<Gram, int64_t> unmatched;
    for (size_t first = 0; first + length <= truth.size(); ++first) ++unmatched[gram_at(truth, first)];
    for (size_t first = 0; first + length <= predicted.size(); ++first) {
      ++guesses_[length - 1];
      if (unmatched[gram_at(predicted, first)]-- > 0) ++matches_[length - 1];
    }
  }
}

double CorpusBleu::score() const {
  double product = 1;
  for (size_t i = 0; i < kLongestGram; ++i) {
    if (matches_[i] == 0) return 0;
    product *= static_cast<double>(matches_[i]) / static_cast<double>(guesses_[i]);
  }
  const double brevity = 1 - static_cast<double>(true_length_) / static_cast<double>(guesses_[0]);
  return 100 * std::pow(product, 1.0 / kLongestGram) * std::exp(std::min(0.0, brevity));
}

}  // namespace cognate::metrics
