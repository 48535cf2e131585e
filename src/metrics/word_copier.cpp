#include "metrics/word_copier.h"

#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "metrics/overlap.h"
#include "syntax/language.h"
#include "syntax/placeholder.h"
#include "tokenize/names_alike.h"

namespace cognate::metrics {
namespace {

constexpr size_t kMostCopiedWords = 4;

struct Occurrences {
  int64_t count = 0;
  size_t order = 0;  // of the first
};

/// `x` stands for a function's own name.
std::map<std::string, Occurrences> words_to_copy(std::string_view code) {
  std::map<std::string, Occurrences> words;
  for (const std::string_view word : syntax::words_of(code)) {
    if (word == "x" || tokenize::is_keyword(word) || syntax::is_placeholder(word)) continue;
    for (std::string& part : name_parts(word))
      ++words.try_emplace(std::move(part), 0, words.size()).first->second.count;
  }
  return words;
}

std::set<std::string> words_in_names(const NamedProgram& program) {
  std::set<std::string> words;
  for (const std::string_view name : program.names) {
    for (std::string& part : name_parts(name)) words.insert(std::move(part));
  }
  return words;
}

std::string first_words(std::span<const std::string> words, size_t count) {
  return fmt::to_string(fmt::join(words.first(std::min(count, words.size())), " "));
}

}  // namespace

WordCopier::WordCopier(std::span<const NamedProgram> known, bool learns) : learns_(learns) {
  Seen all;
  for (const NamedProgram& program : learns ? known : known.first(0)) {
    const std::set<std::string> named = words_in_names(program);
    for (const auto& [word, occurrences] : words_to_copy(program.code)) {
      for (Seen* seen : {&seen_[word], &all})
        *seen = {seen->programs + 1, seen->in_name + (named.contains(word) ? 1 : 0)};
    }
  }
  usual_share_ = static_cast<double>(all.in_name + 1) / static_cast<double>(all.programs + 1);
  std::array<double, kMostCopiedWords> sums{};
  for (const NamedProgram& program : known) {
    const std::vector<std::string> words = ranked_words(program, /*is_known=*/true);
    for (const std::string_view name : program.names) {
      for (size_t i = 0; i < sums.size(); ++i) sums[i] += subtoken_overlap(first_words(words, i + 1), name).f1;
    }
  }
  count_ = std::ranges::max_element(sums) - sums.begin() + 1;
}

std::vector<std::string> WordCopier::ranked_words(const NamedProgram& program, bool is_known) const {
  constexpr double kPriorPrograms = 8;
  const std::set<std::string> named = is_known ? words_in_names(program) : std::set<std::string>();
  std::vector<std::tuple<double, size_t, std::string>> ranking;
  for (const auto& [word, occurrences] : words_to_copy(program.code)) {
    double score = std::sqrt(occurrences.count);
    if (learns_) {
      Seen seen = seen_.contains(word) ? seen_.at(word) : Seen();
      if (is_known) seen = {seen.programs - 1, seen.in_name - (named.contains(word) ? 1 : 0)};
      score *= (static_cast<double>(seen.in_name) + kPriorPrograms * usual_share_) /
               (static_cast<double>(seen.programs) + kPriorPrograms);
    }
    ranking.emplace_back(-score, occurrences.order, word);
  }
  std::ranges::sort(ranking);
  std::vector<std::string> words;
  for (size_t i = 0; i < std::min(kMostCopiedWords, ranking.size()); ++i) words.push_back(std::get<2>(ranking[i]));
  return words;
}

std::string WordCopier::operator()(const NamedProgram& program, bool is_known) const {
  return first_words(ranked_words(program, is_known), count_);
}

}  // namespace cognate::metrics
