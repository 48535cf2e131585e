#include "clones/partners.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/process/console.h"
#include "kernels/matmul.h"

namespace cognate::clones {
namespace {

constexpr int64_t kTile = 1024;
constexpr float kNoScore = -1e9F;

struct Partner {
  uint64_t hash = 0;
  double score = kNoScore;  // a float, which leaves no padding in the memo
};

using Best = std::array<Partner, kMostPartners>;
using Numbers = std::unordered_map<uint64_t, size_t>;  // of texts, by their hashes

/// The best partners of each text so far.
class Partners {
 public:
  Partners(std::span<const Text> texts, Memo& memo) : texts_(texts), best_(texts.size()) {
    for (size_t text = 0; text < texts.size(); ++text) numbers_.emplace(texts[text].hash(), text);
    std::vector<size_t> settled;
    for (size_t text = 0; text < texts.size(); ++text) (recall(text, memo) ? settled : order_).push_back(text);
    unsettled_ = std::ssize(order_);
    order_.insert(order_.end(), settled.begin(), settled.end());
    for (const size_t text : order_) floors_.push_back(static_cast<float>(worst(text).score));
  }

  /// A row is a place in this, where the texts that must be compared with all others come first.
  std::span<const size_t> order() const { return order_; }
  int64_t unsettled() const { return unsettled_; }

  /// `scores` compares the rows from `row` on with those from `column` on. Only pairs above the diagonal count.
  void take(const at::Tensor& scores, int64_t row, int64_t column) {
    const int64_t columns = scores.size(1);
    for (int64_t i = row; i < row + scores.size(0); ++i) {
      const float* line = scores.const_data_ptr<float>() + (i - row) * columns;
      for (int64_t j = std::max(column, i + 1); j < column + columns; ++j) {
        const float score = line[j - column];
        if (score <= std::min(floors_[i], floors_[j]) || are_nested(texts_[order_[i]], texts_[order_[j]])) continue;
        offer(i, j, score);
        offer(j, i, score);
      }
    }
  }

  void keep(Memo& memo) const {
    for (size_t text = 0; text < texts_.size(); ++text) memo.put<Partner>(texts_[text].hash(), best_[text]);
    memo.save();
  }

  std::vector<Pair> pairs() const {
    std::vector<Pair> pairs;
    for (size_t text = 0; text < texts_.size(); ++text) {
      for (const auto& [hash, score] : best_[text]) {
        if (score == kNoScore) continue;
        const size_t other = numbers_.at(hash);
        if (other < text && has_partner(other, text)) continue;
        pairs.push_back({std::min(text, other), std::max(text, other), static_cast<float>(score)});
      }
    }
    return pairs;
  }

 private:
  /// Whether the memo has the text's partners, and all are still there.
  bool recall(size_t text, Memo& memo) {
    const auto known = memo.find<Partner>(texts_[text].hash());
    const auto is_there = [&](const Partner& one) { return one.score == kNoScore || numbers_.contains(one.hash); };
    if (!known || known->size() != kMostPartners || !std::ranges::all_of(*known, is_there)) return false;
    std::ranges::copy(*known, best_[text].begin());
    return true;
  }

  Partner& worst(size_t text) { return *std::ranges::min_element(best_[text], {}, &Partner::score); }

  bool has_partner(size_t text, size_t other) const {
    return std::ranges::count(best_[text], texts_[other].hash(), &Partner::hash) > 0;
  }

  void offer(int64_t row, int64_t partner, float score) {
    const size_t text = order_[row];
    if (score <= floors_[row] || has_partner(text, order_[partner])) return;
    worst(text) = {texts_[order_[partner]].hash(), score};
    floors_[row] = static_cast<float>(worst(text).score);
  }

  std::span<const Text> texts_;
  Numbers numbers_;
  std::vector<Best> best_;
  std::vector<size_t> order_;
  int64_t unsettled_ = 0;
  std::vector<float> floors_;  // by row; a new partner must score more
};

at::Tensor make_vectors(std::span<const size_t> order, const VectorMaker& maker) {
  const at::Tensor vectors = at::empty({std::ssize(order), maker.width});
  float* const first = vectors.data_ptr<float>();
  at::parallel_for(0, std::ssize(order), kTile, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) maker.write(order[row], first + row * maker.width);
  });
  return vectors;
}

}  // namespace

std::vector<Pair> find_partners(std::span<const Text> texts, const VectorMaker& vectors, Memo& memo) {
  Partners partners(texts, memo);
  const int64_t rows = partners.unsettled();
  const int64_t count = std::ssize(texts);
  if (rows == 0) return partners.pairs();
  const at::Tensor all = make_vectors(partners.order(), vectors);
  for (int64_t row = 0; row < rows; row += kTile) {
    show_status(fmt::format("comparing: {}% done", 100 * row * (2 * count - row) / (rows * (2 * count - rows))));
    const at::Tensor some = all.slice(0, row, std::min(rows, row + kTile));
    for (int64_t column = row; column < count; column += kTile)
      partners.take(kernels::matmul(some, all.slice(0, column, column + kTile).t()), row, column);
  }
  show_status("");
  partners.keep(memo);
  return partners.pairs();
}

}  // namespace cognate::clones
