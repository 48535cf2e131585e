#pragma once

// The contrastive losses. Vectors have unit length, and their dot products are divided by the temperature.

#include "losses/key_queue.h"
#include "losses/loss.h"

namespace cognate::losses {

/// MoCo's loss. Candidate i is query i's positive, and the queue holds the negatives. The candidates' tags are the
/// identities of their examples; keys in the queue with the same identity are no negatives. Narrower vectors meet the
/// first dimensions of the keys.
class QueueInfoNce final : public Loss {
 public:
  /// `queue` must outlive it.
  QueueInfoNce(const KeyQueue& queue, double temperature) : queue_(queue), temperature_(temperature) {}
  Value operator()(const TaggedVectors& queries, const TaggedVectors& candidates) const override;

 private:
  const KeyQueue& queue_;
  double temperature_;
};

/// Query i and candidate i must pick each other among the batch, so the sum has two terms for each query. The queries'
/// tags are identities; examples with the same one are not each other's negatives.
class BatchInfoNce final : public Loss {
 public:
  explicit BatchInfoNce(double temperature) : temperature_(temperature) {}
  Value operator()(const TaggedVectors& queries, const TaggedVectors& candidates) const override;

 private:
  double temperature_;
};

/// The supervised contrastive loss. Tags are [count, 2]: a group and a content. A query's positives are the candidates
/// of its group, and those with its content are no negatives. If both sides have the same tensor of tags, candidate i
/// is query i, and is left out.
class GroupInfoNce final : public Loss {
 public:
  explicit GroupInfoNce(double temperature) : temperature_(temperature) {}
  Value operator()(const TaggedVectors& queries, const TaggedVectors& candidates) const override;

 private:
  double temperature_;
};

}  // namespace cognate::losses
