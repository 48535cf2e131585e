#pragma once

#include "kernels/losses/vocabulary_loss.h"
#include "losses/loss.h"

namespace cognate::losses {

/// The candidates are one vector for each class, such as the rows of an output layer. A query's tag is its class.
class CrossEntropy final : public Loss {
 public:
  /// `bias` [classes] may be undefined.
  explicit CrossEntropy(at::Tensor bias = {}) : bias_(std::move(bias)) {}

  Value operator()(const TaggedVectors& queries, const TaggedVectors& candidates) const override {
    return kernels::vocabulary_loss(queries.vectors, candidates.vectors, bias_, queries.tags);
  }

 private:
  at::Tensor bias_;
};

}  // namespace cognate::losses
