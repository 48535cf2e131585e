#include "metrics/tfidf.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cognate::metrics {

TfIdf::TfIdf(std::span<const std::string> documents, const Terms& kind) : kind_(kind) {
  std::vector<int64_t> holders;
  for (const std::string& document : documents) {
    std::vector<uint32_t> terms;
    for (const uint64_t term : kind_.of(document))
      terms.push_back(terms_.try_emplace(term, terms_.size()).first->second);
    holders.resize(terms_.size());
    for (const Weight& term : by_document_.emplace_back(count(std::move(terms)))) ++holders[term.index];
  }
  by_term_.resize(holders.size());
  for (size_t term = 0; term < holders.size(); ++term) {
    rarities_.push_back(kind_.rarity(holders[term], std::ssize(documents)));
    if (rarities_.back() > 0) by_term_[term].reserve(holders[term]);
  }
  for (uint32_t document = 0; document < documents.size(); ++document) {
    by_document_[document] = weigh(std::move(by_document_[document]));
    for (const auto& [term, value] : by_document_[document]) by_term_[term].push_back({document, value});
  }
  constexpr size_t kCommonShare = 8;
  columns_.resize(by_term_.size());
  for (uint32_t term = 0; term < by_term_.size(); ++term) {
    if (kCommonShare * by_term_[term].size() < documents.size()) continue;
    std::vector<float>& column = columns_[term];
    column.resize(documents.size());
    for (const auto& [document, value] : std::exchange(by_term_[term], {})) column[document] = value;
  }
}

TfIdf::Vector TfIdf::count(std::vector<uint32_t> terms) {
  std::ranges::sort(terms);
  Vector counts;
  for (const uint32_t term : terms) {
    if (counts.empty() || counts.back().index != term) counts.push_back({term, 0});
    ++counts.back().value;
  }
  counts.shrink_to_fit();
  return counts;
}

TfIdf::Vector TfIdf::weigh(Vector counts) const {
  std::erase_if(counts, [&](const Weight& term) { return rarities_[term.index] == 0; });
  counts.shrink_to_fit();
  double squares = 0;
  for (auto& [term, value] : counts) {
    value = static_cast<float>((1 + std::log(value)) * rarities_[term]);
    squares += value * value;
  }
  for (Weight& weight : counts) weight.value /= static_cast<float>(std::sqrt(squares));
  return counts;
}

TfIdf::Vector TfIdf::vector_of(std::string_view text) const {
  std::vector<uint32_t> terms;
  for (const uint64_t term : kind_.of(text)) {
    if (const auto known = terms_.find(term); known != terms_.end()) terms.push_back(known->second);
  }
  return weigh(count(std::move(terms)));
}

void TfIdf::add_similarities_to(std::span<const std::string> texts, std::span<float> rows) const {
  std::vector<Vector> queries;
  queries.reserve(texts.size());
  for (const std::string& text : texts) queries.push_back(vector_of(text));
  add_similarities(queries, rows);
}

std::vector<float> TfIdf::similarities(const Vector& query) const {
  std::vector<float> row(documents());
  add_similarities({&query, 1}, row);
  return row;
}

void TfIdf::add_similarities(std::span<const Vector> queries, std::span<float> rows) const {
  constexpr size_t kTile = 1024;  // documents, whose columns stay in the cache for all queries
  for (size_t query = 0; query < queries.size(); ++query) {
    for (const auto& [term, own] : queries[query]) {
      for (const auto& [other, theirs] : by_term_[term]) rows[query * documents() + other] += own * theirs;
    }
  }
  for (size_t first = 0; first < documents(); first += kTile) {
    const size_t size = std::min(kTile, documents() - first);
    for (size_t query = 0; query < queries.size(); ++query) {
      float* sums = &rows[query * documents() + first];
      for (const auto [term, own] : queries[query]) {
        if (columns_[term].empty()) continue;
        const float* theirs = &columns_[term][first];
        for (size_t i = 0; i < size; ++i) sums[i] += own * theirs[i];
      }
    }
  }
}

}  // namespace cognate::metrics
