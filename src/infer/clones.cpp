#include <ATen/ATen.h>
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/process/console.h"
#include "infer/finite.h"
#include "infer/matches.h"
#include "kernels/l2_normalize.h"
#include "kernels/matmul.h"

namespace cognate::infer {
namespace {

constexpr int64_t kTile = 1024;

using Copies = std::vector<Place>;

std::vector<Copies> group_by_text(std::span<const Place> functions) {
  std::vector<Copies> texts;
  std::unordered_map<uint64_t, size_t> numbers;
  for (const Place& place : functions) {
    const auto [entry, is_new] = numbers.try_emplace(place.function->hash, texts.size());
    (is_new ? texts.emplace_back() : texts[entry->second]).push_back(place);
  }
  return texts;
}

/// [texts, width], each of length 1.
at::Tensor mean_vectors(std::span<const Copies> texts, const RowFormat& format) {
  const at::Tensor means = at::zeros({std::ssize(texts), format.width});
  float* row = means.data_ptr<float>();
  for (const Copies& copies : texts) {
    const std::string_view chunks = copies.front().function->vectors;
    for (size_t start = 0; start < chunks.size(); start += format.bytes()) format.add(&chunks[start], row);
    row += format.width;
  }
  require_finite(means);  // an index may hold such vectors
  for (const at::Tensor& part : means.split(kTile)) part.copy_(kernels::l2_normalize(part));
  return means;
}

/// Whether a copy of one lies inside the first copy of the other.
bool are_nested(const Copies& one, const Copies& other) {
  const auto holds = [](const Place& outer, const Place& inner) {
    const std::span<const IndexedFunction> all = outer.file->functions;
    const auto after = all.subspan(outer.function - all.data() + 1);
    const auto inside = after.first(std::clamp<int64_t>(outer.function->inner, 0, std::ssize(after)));
    return std::ranges::count(inside, inner.function->hash, &IndexedFunction::hash) > 0;
  };
  return holds(one.front(), other.front()) || holds(other.front(), one.front());
}

/// The best partners of each text so far.
class Partners {
 public:
  Partners(std::span<const Copies> texts, float threshold)
      : texts_(texts), best_(texts.size()), floors_(texts.size(), std::nextafter(threshold, -2.0F)) {}

  /// `scores` compares the texts from `row` on with those from `column` on. Only pairs above the diagonal count.
  void take(const at::Tensor& scores, int64_t row, int64_t column) {
    const int64_t columns = scores.size(1);
    for (int64_t i = row; i < row + scores.size(0); ++i) {
      const float* line = scores.const_data_ptr<float>() + (i - row) * columns;
      for (int64_t j = std::max(column, i + 1); j < column + columns; ++j) {
        const float score = line[j - column];
        if (score <= std::min(floors_[i], floors_[j]) || are_nested(texts_[i], texts_[j])) continue;
        offer(i, j, score);
        offer(j, i, score);
      }
    }
  }

  void add_pairs(std::vector<Match>& matches) const {
    for (int64_t i = 0; i < std::ssize(best_); ++i) {
      for (const auto& [score, j] : best_[i]) {
        if (j < 0 || (j < i && std::ranges::count(best_[j], i, &Partner::text) > 0)) continue;
        matches.push_back({std::min(score, 1.0F), {texts_[std::min(i, j)].front(), texts_[std::max(i, j)].front()}});
      }
    }
  }

 private:
  struct Partner {
    float score = -2;
    int64_t text = -1;
  };

  void offer(int64_t text, int64_t partner, float score) {
    if (score <= floors_[text]) return;
    const auto worst = [&] { return std::ranges::min_element(best_[text], {}, &Partner::score); };
    *worst() = {score, partner};
    floors_[text] = std::max(floors_[text], worst()->score);
  }

  std::span<const Copies> texts_;
  std::vector<std::array<Partner, kMostPartners>> best_;
  std::vector<float> floors_;  // a new partner must score more
};

}  // namespace

std::vector<Match> find_clones(std::span<const Place> functions, const RowFormat& format, float threshold) {
  const std::vector<Copies> texts = group_by_text(functions);
  const at::Tensor vectors = mean_vectors(texts, format);
  const int64_t count = std::ssize(texts);
  Partners partners(texts, threshold);
  for (int64_t row = 0; row < count; row += kTile) {
    show_status(fmt::format("comparing: {}% done", 100 - 100 * (count - row) * (count - row) / (count * count)));
    for (int64_t column = row; column < count; column += kTile) {
      partners.take(kernels::matmul(vectors.slice(0, row, row + kTile), vectors.slice(0, column, column + kTile).t()),
                    row, column);
    }
  }
  show_status("");

  std::vector<Match> matches;
  for (const Copies& copies : texts) {
    if (copies.size() > 1) matches.push_back({1, copies});
  }
  partners.add_pairs(matches);
  // Of equal scores, the longer function matters more.
  std::ranges::stable_sort(matches, {}, [](const Match& match) {
    const IndexedFunction& first = *match.places.front().function;
    return std::pair(-match.score, first.line - first.last_line);
  });
  return matches;
}

}  // namespace cognate::infer
