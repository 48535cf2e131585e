#include "metrics/terms.h"

#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "base/text.h"
#include "tokenize/names_alike.h"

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

std::vector<uint64_t> subtoken_terms(std::string_view text) {
  std::vector<uint64_t> terms;
  for (const std::string& part : subtokens(text)) terms.push_back(hash_bytes(part));
  return terms;
}

double smoothed_rarity(int64_t holders, int64_t documents) {
  return 1 + std::log(static_cast<double>(1 + documents) / static_cast<double>(1 + holders));
}

/// Braces, dots and the kind of quotes are matters of style.
template <size_t LongestRun>
std::vector<uint64_t> ngram_terms(std::string_view text) {
  const std::string code = tokenize::without_comments(text);
  std::vector<uint64_t> tokens;
  for (std::string_view token : tokenize::alike_tokens(code)) {
    if (token == "{" || token == "}" || token == ".") continue;
    if (token.size() > 1 && (token[0] == '"' || token[0] == '\'')) token = token.substr(1, token.size() - 2);
    tokens.push_back(hash_bytes(token));
  }
  std::vector<uint64_t> terms;
  for (size_t first = 0; first < tokens.size(); ++first) {
    uint64_t run = 0;
    for (size_t i = first; i < std::min(tokens.size(), first + LongestRun); ++i)
      terms.push_back(run = Random::mix(run + tokens[i]));
  }
  return terms;
}

/// A term is too common if more than one in `CommonShare` documents hold it.
template <int64_t CommonShare>
double ngram_rarity(int64_t holders, int64_t documents) {
  constexpr int64_t kNeverCommon = 10;  // or a few documents would have no terms at all
  const bool counts = holders >= 2 && holders <= std::max(kNeverCommon, documents / CommonShare);
  return counts ? smoothed_rarity(holders, documents) : 0;
}

}  // namespace

const Terms kSubtokens{subtoken_terms, smoothed_rarity};
const Terms kNgrams{ngram_terms<3>, ngram_rarity<5>};
const Terms kLongNgrams{ngram_terms<5>, ngram_rarity<2>};

std::vector<std::string> subtokens(std::string_view text) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, subtoken_length(text));
    if (part != "_" && !is_blank(part)) parts.push_back(lower_case(part));
    text.remove_prefix(part.size());
  }
  return parts;
}

}  // namespace cognate::metrics
