#include "clones/alignment.h"

#include <algorithm>

#include "base/hash.h"
#include "tokenize/names_alike.h"

namespace cognate::clones {
namespace {

using Line = std::vector<uint64_t>;  // the sorted hashes of its tokens

std::vector<Line> split_tokens(std::span<const std::string_view> lines) {
  std::vector<Line> split;
  for (const std::string_view text : lines) {
    Line& line = split.emplace_back();
    for (const std::string_view token : tokenize::alike_tokens(text)) line.push_back(hash_bytes(token));
    std::ranges::sort(line);
  }
  return split;
}

/// Over 0 for lines that share more than a third of their tokens, and for two blank ones.
float gain_of_pairing(const Line& one, const Line& other) {
  constexpr float kLeastShare = 1.0F / 3;
  constexpr float kBlankGain = 0.05F;
  if (one.empty() && other.empty()) return kBlankGain;
  Line shared;
  std::ranges::set_intersection(one, other, std::back_inserter(shared));
  return 2 * static_cast<float>(shared.size()) / static_cast<float>(one.size() + other.size()) - kLeastShare;
}

}  // namespace

std::vector<AlignedRow> align_lines(std::span<const std::string_view> left, std::span<const std::string_view> right) {
  constexpr size_t kFarthest = 200;  // lines that are further apart are not compared
  const std::vector<Line> lefts = split_tokens(left);
  const std::vector<Line> rights = split_tokens(right);
  // best[i][j + kFarthest - i] is the most that pairing can gain from line i and line j on.
  std::vector<std::vector<float>> best(left.size(), std::vector<float>(2 * kFarthest + 1));
  const auto best_from = [&](size_t i, size_t j) {
    const bool is_inside = i < left.size() && j < right.size() && j + kFarthest >= i && j <= i + kFarthest;
    return is_inside ? best[i][j + kFarthest - i] : 0.0F;
  };
  const auto paired = [&](size_t i, size_t j) {
    return gain_of_pairing(lefts[i], rights[j]) + best_from(i + 1, j + 1);
  };
  for (size_t i = left.size(); i-- > 0;) {
    const size_t first = i - std::min(i, kFarthest);
    for (size_t j = std::min(right.size(), i + kFarthest + 1); j-- > first;)
      best[i][j + kFarthest - i] = std::max({paired(i, j), best_from(i + 1, j), best_from(i, j + 1)});
  }

  std::vector<AlignedRow> rows;
  for (size_t i = 0, j = 0; i < left.size() || j < right.size();) {
    const bool has_both = i < left.size() && j < right.size();
    if (has_both && paired(i, j) >= std::max(best_from(i + 1, j), best_from(i, j + 1))) {
      rows.push_back({i++, j++});
    } else if (has_both ? best_from(i + 1, j) >= best_from(i, j + 1) : i < left.size()) {
      rows.push_back({i++, std::nullopt});
    } else {
      rows.push_back({std::nullopt, j++});
    }
  }
  return rows;
}

}  // namespace cognate::clones
