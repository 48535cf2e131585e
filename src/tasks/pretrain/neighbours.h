#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "tasks/pretrain/positives_options.h"
#include "tasks/spec.h"

namespace cognate::tasks {

/// Sorts a pool of examples into groups of similar programs. The members of a group are each other's neighbours.
///
/// The pool is the whole corpus if that is small, and otherwise the examples that the run takes next. So neither the
/// memory nor the time for each example depends on the size of the corpus.
class Neighbours {
 public:
  Neighbours(const TaskContext& context, const MiningOptions& options);

  // These two are thread-safe between calls of `mine`, and give nothing for a record that is not in the pool.
  /// The same for all members of a group.
  std::optional<uint64_t> identity_of(uint64_t id) const;
  /// Another member, if there is one.
  std::optional<uint64_t> pick(uint64_t id, Random random) const;

  bool is_due(const NextStep& next) const;
  void mine(const NextStep& next, const distributed::Group& group);

  nn::NamedTensors state() const;
  MemoryNeeds memory_needs() const;

 private:
  std::vector<int64_t> choose_pool(const NextStep& next) const;
  void store(std::span<const int64_t> ids, std::span<const uint64_t> identities);
  std::optional<int64_t> place_of(uint64_t id) const;

  MiningOptions options_;
  const data::RecordStore& corpus_;
  const models::Model& model_;
  bool takes_whole_corpus_;
  // On the host, as int64. Unused places at the end hold the largest number.
  at::Tensor ids_;         // sorted
  at::Tensor identities_;  // of `ids_`
  at::Tensor by_group_;    // the places of `ids_`, sorted by identity
  at::Tensor pool_end_;    // the position in the run's order; 0 before the first round
};

}  // namespace cognate::tasks
