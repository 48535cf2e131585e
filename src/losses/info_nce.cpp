#include "losses/info_nce.h"

#include <ATen/ATen.h>

#include "kernels/losses/batch_loss.h"
#include "kernels/losses/group_loss.h"

namespace cognate::losses {

Value QueueInfoNce::operator()(const TaggedVectors& queries, const TaggedVectors& candidates) const {
  return kernels::queue_loss(queries.vectors, {candidates.vectors, candidates.tags}, queue_.slots(), temperature_);
}

Value BatchInfoNce::operator()(const TaggedVectors& queries, const TaggedVectors& candidates) const {
  return kernels::batch_loss(at::stack({queries.vectors, candidates.vectors}), queries.tags, temperature_);
}

Value GroupInfoNce::operator()(const TaggedVectors& queries, const TaggedVectors& candidates) const {
  return kernels::group_loss({queries.vectors, queries.tags}, {candidates.vectors, candidates.tags},
                             /*same=*/queries.tags.is_same(candidates.tags), temperature_);
}

}  // namespace cognate::losses
