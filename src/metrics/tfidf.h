#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cognate::metrics {

/// Lower-cased parts of camelCase and snake_case words, numbers, and single punctuation marks.
std::vector<std::string> subtokens(std::string_view text);

/// The lexical baseline: cosine similarity of TF-IDF vectors over subtokens, with sublinear counts and smoothed
/// document frequencies.
class TfIdf {
 public:
  explicit TfIdf(std::span<const std::string> documents);
  std::vector<float> similarities(size_t document) const;

 private:
  struct Weight {
    size_t index;
    float value;
  };
  std::vector<std::vector<Weight>> by_document_;  // indexed by term
  std::vector<std::vector<Weight>> by_term_;      // indexed by document
};

}  // namespace cognate::metrics
