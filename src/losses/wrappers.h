#pragma once

// Losses that are made of another loss.

#include <memory>

#include "kernels/l2_normalize.h"
#include "losses/loss.h"

namespace cognate::losses {

/// Multiplies a loss by a number.
class Weighted final : public Loss {
 public:
  Weighted(std::unique_ptr<const Loss> inner, double weight) : inner_(std::move(inner)), weight_(weight) {}

  Value operator()(const TaggedVectors& queries, const TaggedVectors& candidates) const override {
    const auto [sum, correct] = (*inner_)(queries, candidates);
    return {sum * weight_, correct};
  }

 private:
  std::unique_ptr<const Loss> inner_;
  double weight_;
};

/// Adds the opposite direction, in which candidate i must pick query i. Candidates past the last query are extra
/// negatives, and ask nothing themselves.
class BothWays final : public Loss {
 public:
  explicit BothWays(std::unique_ptr<const Loss> inner) : inner_(std::move(inner)) {}

  Value operator()(const TaggedVectors& queries, const TaggedVectors& candidates) const override {
    const Value there = (*inner_)(queries, candidates);
    const Value back = (*inner_)(candidates.rows(0, queries.size()), queries);
    return {there.sum + back.sum, there.correct + back.correct};
  }

 private:
  std::unique_ptr<const Loss> inner_;
};

/// Adds two losses. What is correct is the first one's.
class Sum final : public Loss {
 public:
  Sum(std::unique_ptr<const Loss> first, std::unique_ptr<const Loss> second)
      : first_(std::move(first)), second_(std::move(second)) {}

  Value operator()(const TaggedVectors& queries, const TaggedVectors& candidates) const override {
    const auto [sum, correct] = (*first_)(queries, candidates);
    return {sum + (*second_)(queries, candidates).sum, correct};
  }

 private:
  std::unique_ptr<const Loss> first_;
  std::unique_ptr<const Loss> second_;
};

/// Adds the loss of the vectors' first dimensions, at length 1, for each of `widths`. What is correct is that of the
/// whole vectors.
class Matryoshka final : public Loss {
 public:
  Matryoshka(std::unique_ptr<const Loss> inner, std::vector<int64_t> widths)
      : inner_(std::move(inner)), widths_(std::move(widths)) {}

  Value operator()(const TaggedVectors& queries, const TaggedVectors& candidates) const override {
    Value total = (*inner_)(queries, candidates);
    for (const int64_t width : widths_) {
      const auto cut = [width](const TaggedVectors& whole) {
        return TaggedVectors{kernels::l2_normalize(whole.vectors.slice(1, 0, width)), whole.tags};
      };
      total.sum = total.sum + (*inner_)(cut(queries), cut(candidates)).sum;
    }
    return total;
  }

 private:
  std::unique_ptr<const Loss> inner_;
  std::vector<int64_t> widths_;
};

}  // namespace cognate::losses
