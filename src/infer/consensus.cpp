#include "infer/consensus.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace cognate::infer {
namespace {

/// Both are sorted.
double token_f1(const data::Tokens& one, const data::Tokens& other) {
  data::Tokens shared;
  std::ranges::set_intersection(one, other, std::back_inserter(shared));
  return one == other ? 1 : 2 * static_cast<double>(shared.size()) / static_cast<double>(one.size() + other.size());
}

}  // namespace

size_t find_consensus(std::span<const Candidate> candidates) {
  const double highest = std::ranges::max(candidates, {}, &Candidate::score).score;
  std::vector<data::Tokens> sorted;
  for (const Candidate& one : candidates) std::ranges::sort(sorted.emplace_back(one.ids));
  std::vector<double> gains(candidates.size());
  for (size_t truth = 0; truth < candidates.size(); ++truth) {
    const double weight = std::exp(candidates[truth].score - highest);
    for (size_t i = 0; i < candidates.size(); ++i) gains[i] += weight * token_f1(sorted[i], sorted[truth]);
  }
  return std::ranges::max_element(gains) - gains.begin();
}

}  // namespace cognate::infer
