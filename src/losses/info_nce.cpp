#include "losses/info_nce.h"

#include <ATen/ATen.h>

#include "kernels/l2_normalize.h"
#include "kernels/losses/batch_loss.h"
#include "kernels/losses/group_loss.h"

namespace cognate::losses {

Value QueueInfoNce::operator()(const TaggedVectors& queries, const TaggedVectors& candidates) const {
  kernels::Keys slots = queue_.slots();
  if (const int64_t width = queries.vectors.size(1); width < slots.vectors.size(1))
    slots.vectors = kernels::l2_normalize(slots.vectors.slice(1, 0, width));
  return kernels::queue_loss(queries.vectors, {candidates.vectors, candidates.tags}, slots, temperature_);
}

Value BatchInfoNce::operator()(const TaggedVectors& queries, const TaggedVectors& candidates) const {
  return kernels::batch_loss(at::stack({queries.vectors, candidates.vectors}), queries.tags, temperature_);
}

Value GroupInfoNce::operator()(const TaggedVectors& queries, const TaggedVectors& candidates) const {
  return kernels::group_loss({queries.vectors, queries.tags}, {candidates.vectors, candidates.tags},
                             /*same=*/queries.tags.is_same(candidates.tags), temperature_);
}

}  // namespace cognate::losses
