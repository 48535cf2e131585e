#pragma once

// How the ranks come to act alike.

#include <map>
#include <string>

#include "distributed/group.h"
#include "train/job.h"

namespace cognate::train {

// Each throws an InputError, on every rank, that names what differs from rank 0's.

/// Paths may differ, since their content is compared, and so may numbers of threads.
void compare_configs(const Config& config, const Progress& start, const distributed::Group& group);
/// The tokenizer, the start of the corpus and the held-out examples.
void compare_inputs(const Job& job, const distributed::Group& group);

/// What a rank has seen in one try at a step; or all of them together.
struct StepTotals {
  tasks::Scores scores;
  Tally tally;
  int64_t tokens = 0;
  double flops = 0;
  double data_seconds = 0;  // the longest wait of any rank for its batch
  /// The shortest wait of any rank for the others. The last to arrive waits for nothing but the exchange itself.
  double exchange_seconds = 0;
  double gradient_norm = 0;  // of the sum over the ranks, and so the same on each
  bool out_of_memory = false;
  bool stop_asked = false;
};

/// `mark` is that of the step's batch, by which the rest of the corpus is compared as it is used.
StepTotals total_over_ranks(const StepTotals& own, const data::CorpusMark& mark, const distributed::Group& group);

}  // namespace cognate::train
