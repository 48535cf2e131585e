#pragma once

#include "train/memory/estimate.h"

namespace cognate::train {

/// Settles one plan for all ranks and writes it into `progress`, moves the job to its device, and holds the allocator
/// to the budget. A resumed run keeps its plan while that fits and its settings are the same.
Planner set_up_memory(Job& job, const Hardware& hardware, const distributed::Group& group, Progress& progress);

}  // namespace cognate::train
