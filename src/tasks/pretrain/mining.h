#pragma once

// Sorts a pool of programs into groups of similar ones.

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

/// Each program's group, numbered from 0 and the same on every rank. Programs are compared by their n-grams, and
/// `with_encoder` also by their vectors.
std::vector<int32_t> find_groups(const Pool& pool, double resolution, bool with_encoder, const models::Model& model,
                                 const distributed::Group& group);

/// What that takes for a pool of this size.
MemoryNeeds mining_needs(int64_t size, const models::Model& model);

}  // namespace cognate::tasks
