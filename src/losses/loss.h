#pragma once

#include "kernels/losses/queue_loss.h"

namespace cognate::losses {

/// Vectors, and what a loss must know of each. Each loss says what its `tags` are.
struct TaggedVectors {
  /// The rows [first, end).
  TaggedVectors rows(int64_t first, int64_t end) const {
    return {vectors.slice(0, first, end), tags.slice(0, first, end)};
  }
  int64_t size() const { return vectors.size(0); }

  at::Tensor vectors;  // [count, width]
  at::Tensor tags{};   // [count, ...] int64
};

/// `sum` is over the queries, and `correct` counts those whose right answer scored highest.
using Value = kernels::LossSum;

/// Each query must pick its answer among candidates. All losses have this one form, so that one can wrap another.
class Loss {
 public:
  virtual ~Loss() = default;
  virtual Value operator()(const TaggedVectors& queries, const TaggedVectors& candidates) const = 0;
};

}  // namespace cognate::losses
