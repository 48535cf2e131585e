#pragma once

#include "train/hardware.h"
#include "train/job.h"
#include "train/memory/planner.h"

namespace cognate::train {

/// What `job` needs on each of `ranks` such devices.
MemoryEstimate estimate_memory(const Job& job, const Hardware& hardware, int ranks);

/// `train.memory_budget`; or what is free, which the CPU's `local_ranks` share.
int64_t find_budget(const Config& config, const Hardware& hardware, int local_ranks);

}  // namespace cognate::train
