#include "metrics/bm25.h"

#include <cmath>
#include <map>

#include "base/hash.h"
#include "metrics/terms.h"

namespace cognate::metrics {
namespace {

std::map<uint64_t, float> count_words(std::string_view text) {
  std::map<uint64_t, float> counts;
  for (const std::string& part : subtokens(text)) {
    if (std::ispunct(static_cast<unsigned char>(part.front())) == 0) ++counts[hash_bytes(part)];
  }
  return counts;
}

}  // namespace

Bm25::Bm25(std::span<const std::string> documents) : documents_(documents.size()) {
  constexpr double kSaturation = 1.2;    // k1
  constexpr double kLengthShare = 0.75;  // b
  const auto total = static_cast<double>(documents_);
  std::vector<double> lengths(documents_);
  double mean_length = 0;
  for (uint32_t document = 0; document < documents_; ++document) {
    for (const auto& [term, count] : count_words(documents[document])) {
      postings_[term].push_back({document, count});
      lengths[document] += count;
    }
    mean_length += lengths[document] / total;
  }
  for (auto& [term, holders] : postings_) {
    const auto held = static_cast<double>(holders.size());
    const double rarity = std::log(1 + (total - held + 0.5) / (held + 0.5));
    for (auto& [document, count] : holders) {
      const double damping = kSaturation * (1 - kLengthShare + kLengthShare * lengths[document] / mean_length);
      count = static_cast<float>(rarity * count * (kSaturation + 1) / (count + damping));
    }
  }
}

void Bm25::add_similarities_to(std::span<const std::string> texts, std::span<float> rows) const {
  for (size_t query = 0; query < texts.size(); ++query) {
    for (const auto& [term, count] : count_words(texts[query])) {
      const auto holders = postings_.find(term);
      if (holders == postings_.end()) continue;
      for (const auto& [document, weight] : holders->second) rows[query * documents_ + document] += weight;
    }
  }
}

}  // namespace cognate::metrics
