#pragma once

// Losses that are made of another loss.

#include <memory>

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

}  // namespace cognate::losses
