#include "clones/partners.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include <algorithm>
#include <array>

#include "base/process/console.h"
#include "kernels/matmul.h"

namespace cognate::clones {
namespace {

constexpr int64_t kTile = 1024;
constexpr float kNoScore = -4;
constexpr double kOffStep = 0.37;  // so that no round score lies between two steps

struct Partner {
  uint64_t hash = 0;
  double score = kNoScore;  // a float, which leaves no padding in the memo
};

using Best = std::array<Partner, kMostPartners>;
using Numbers = std::unordered_map<uint64_t, size_t>;  // of texts, by their hashes

/// The best partners of each text so far.
class Partners {
 public:
  Partners(std::span<const Text> texts, double step, Memo& memo) : texts_(texts), step_(step), best_(texts.size()) {
    for (size_t text = 0; text < texts.size(); ++text) numbers_.emplace(texts[text].hash(), text);
    std::vector<size_t> settled;
    for (size_t text = 0; text < texts.size(); ++text) (recall(text, memo) ? settled : order_).push_back(text);
    unsettled_ = std::ssize(order_);
    order_.insert(order_.end(), settled.begin(), settled.end());
    for (const size_t text : order_) hashes_.push_back(texts[text].hash());
    floors_.resize(texts.size());
    worst_ranks_.resize(texts.size());
    for (int64_t row = 0; row < std::ssize(texts); ++row) note_worst(row);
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
        if (score < std::min(floors_[i], floors_[j])) continue;
        if (rank_of({hashes_[j], score}) > worst_ranks_[i]) offer(i, j, score);
        if (rank_of({hashes_[i], score}) > worst_ranks_[j]) offer(j, i, score);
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

  /// The whole steps of the score, and a fraction from the hash.
  double rank_of(const Partner& partner) const {
    const auto steps = static_cast<int64_t>((partner.score - kNoScore) / step_ + kOffStep);
    return static_cast<double>(steps) + static_cast<double>(static_cast<int32_t>(partner.hash >> 40)) * 0x1p-24;
  }

  Partner& worst(size_t text) {
    return *std::ranges::min_element(best_[text], {}, [&](const Partner& one) { return rank_of(one); });
  }

  void note_worst(int64_t row) {
    const Partner& last = worst(order_[row]);
    floors_[row] = static_cast<float>(last.score - step_);
    worst_ranks_[row] = rank_of(last);
  }

  bool has_partner(size_t text, size_t other) const {
    return std::ranges::count(best_[text], texts_[other].hash(), &Partner::hash) > 0;
  }

  void offer(int64_t row, int64_t partner, float score) {
    const size_t text = order_[row];
    if (has_partner(text, order_[partner]) || are_nested(texts_[text], texts_[order_[partner]])) return;
    worst(text) = {hashes_[partner], score};
    note_worst(row);
  }

  std::span<const Text> texts_;
  double step_;
  Numbers numbers_;
  std::vector<Best> best_;
  std::vector<size_t> order_;
  int64_t unsettled_ = 0;
  // By row.
  std::vector<uint64_t> hashes_;
  std::vector<double> worst_ranks_;
  std::vector<float> floors_;  // a quick test: no lower score outranks the worst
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
  Partners partners(texts, vectors.step, memo);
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
