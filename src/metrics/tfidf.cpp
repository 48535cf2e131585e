#include "metrics/tfidf.h"

#include <cmath>
#include <map>

#include "base/text.h"

namespace cognate::metrics {
namespace {

bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_lower(char letter) { return (letter >= 'a' && letter <= 'z') || (letter & 0x80) != 0; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

size_t subtoken_length(std::string_view text) {
  const auto run = [&](size_t from, auto belongs) {
    while (from < text.size() && belongs(text[from])) ++from;
    return from;
  };
  if (is_digit(text[0])) return run(0, is_digit);
  const size_t capitals = run(0, is_upper);
  const size_t word = run(capitals, is_lower);
  if (capitals > 1 && word > capitals) return capitals - 1;  // XMLParser
  return word > 0 ? word : 1;
}

}  // namespace

std::vector<std::string> subtokens(std::string_view text) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, subtoken_length(text));
    if (part != "_" && !is_blank(part)) parts.push_back(lower_case(part));
    text.remove_prefix(part.size());
  }
  return parts;
}

TfIdf::TfIdf(std::span<const std::string> documents) : by_document_(documents.size()) {
  std::map<std::string, std::map<size_t, int>> counts;  // by term and document
  for (size_t document = 0; document < documents.size(); ++document) {
    for (const std::string& term : subtokens(documents[document])) ++counts[term][document];
  }
  std::vector<double> squares(documents.size());
  for (const auto& [term, holders] : counts) {
    const double rarity =
        1 + std::log(static_cast<double>(1 + documents.size()) / static_cast<double>(1 + holders.size()));
    std::vector<Weight>& weights = by_term_.emplace_back();
    for (const auto& [document, count] : holders) {
      const double value = (1 + std::log(count)) * rarity;
      weights.push_back({document, static_cast<float>(value)});
      squares[document] += value * value;
    }
  }
  for (size_t term = 0; term < by_term_.size(); ++term) {
    for (auto& [document, value] : by_term_[term]) {
      value /= static_cast<float>(std::sqrt(squares[document]));
      by_document_[document].push_back({term, value});
    }
  }
}

std::vector<float> TfIdf::similarities(size_t document) const {
  std::vector<float> row(by_document_.size());
  for (const auto& [term, own] : by_document_[document]) {
    for (const auto& [other, theirs] : by_term_[term]) row[other] += own * theirs;
  }
  return row;
}

}  // namespace cognate::metrics
