#pragma once

// Finds the programs that are nearest to each in a pool.

#include <span>
#include <vector>

#include "data/store/record_store.h"
#include "models/model.h"
#include "tasks/task.h"

namespace cognate::tasks {

struct Pool {
  const data::RecordStore& corpus;
  std::span<const int64_t> ids;
};

/// [ids, degree]: places in the pool, the same on every rank. Nearness is the cosine of the programs' n-grams, and
/// `with_encoder` also that of their vectors.
std::vector<int32_t> find_nearest(const Pool& pool, int64_t degree, bool with_encoder, const models::Model& model,
                                  const distributed::Group& group);

/// What that takes for a pool of this size.
MemoryNeeds mining_needs(int64_t size, int64_t degree, const models::Model& model);

}  // namespace cognate::tasks
