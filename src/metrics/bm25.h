#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace cognate::metrics {

/// BM25 with Lucene's weights for rarity, k1 1.2 and b 0.75, over the subtokens that are words or numbers. Each term of
/// a query counts once. Thread-safe.
class Bm25 {
 public:
  explicit Bm25(std::span<const std::string> documents);

  /// `rows` is [texts, documents], and all zeros.
  void add_similarities_to(std::span<const std::string> texts, std::span<float> rows) const;

  size_t documents() const { return documents_; }

 private:
  struct Posting {
    uint32_t document;
    float weight;
  };

  size_t documents_;
  std::unordered_map<uint64_t, std::vector<Posting>> postings_;  // by the term's hash
};

}  // namespace cognate::metrics
