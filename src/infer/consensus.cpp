#include "infer/consensus.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <sstream>
#include <vector>

#include "tokenize/split_names.h"

namespace cognate::infer {
namespace {

/// Their numbers, sorted.
using Words = std::vector<size_t>;

std::vector<Words> number_words(std::span<const Candidate> candidates) {
  std::map<std::string, size_t> numbers;
  std::vector<Words> all;
  for (const Candidate& one : candidates) {
    Words& words = all.emplace_back();
    std::istringstream text(tokenize::split_names(one.text));
    for (std::string word; text >> word;) words.push_back(numbers.try_emplace(word, numbers.size()).first->second);
    std::ranges::sort(words);
  }
  return all;
}

double word_f1(const Words& one, const Words& other) {
  Words shared;
  std::ranges::set_intersection(one, other, std::back_inserter(shared));
  return one == other ? 1 : 2 * static_cast<double>(shared.size()) / static_cast<double>(one.size() + other.size());
}

}  // namespace

size_t find_consensus(std::span<const Candidate> candidates) {
  const double highest = std::ranges::max(candidates, {}, &Candidate::score).score;
  const std::vector<Words> words = number_words(candidates);
  std::vector<double> gains(candidates.size());
  for (size_t truth = 0; truth < candidates.size(); ++truth) {
    const double weight = std::exp(candidates[truth].score - highest);
    for (size_t i = 0; i < candidates.size(); ++i) gains[i] += weight * word_f1(words[i], words[truth]);
  }
  return std::ranges::max_element(gains) - gains.begin();
}

}  // namespace cognate::infer
