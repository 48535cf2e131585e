#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "metrics/terms.h"

namespace cognate::metrics {

/// The lexical baselines: cosine similarity of TF-IDF vectors, with sublinear counts. Thread-safe.
class TfIdf {
 public:
  explicit TfIdf(std::span<const std::string> documents, const Terms& kind = kSubtokens);

  /// To each document.
  std::vector<float> similarities(size_t document) const { return similarities(by_document_[document]); }
  /// Terms that no document has are left out.
  std::vector<float> similarities_to(std::string_view text) const { return similarities(vector_of(text)); }
  /// The same for several texts, which is faster. `rows` is [texts, documents], and all zeros.
  void add_similarities_to(std::span<const std::string> texts, std::span<float> rows) const;
  size_t documents() const { return by_document_.size(); }

 private:
  struct Weight {
    uint32_t index;
    float value;
  };
  using Vector = std::vector<Weight>;

  static Vector count(std::vector<uint32_t> terms);
  /// Turns counts into weights, of length 1 together.
  Vector weigh(Vector counts) const;
  Vector vector_of(std::string_view text) const;
  std::vector<float> similarities(const Vector& query) const;
  void add_similarities(std::span<const Vector> queries, std::span<float> rows) const;

  Terms kind_;
  std::unordered_map<uint64_t, uint32_t> terms_;
  std::vector<double> rarities_;     // by term
  std::vector<Vector> by_document_;  // indexed by term
  std::vector<Vector> by_term_;      // indexed by document
  /// By term. Instead of `by_term_`, a common term has a weight for every document, which is faster to add.
  std::vector<std::vector<float>> columns_;
};

}  // namespace cognate::metrics
