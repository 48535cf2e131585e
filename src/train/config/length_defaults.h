#pragma once

// The settings whose `auto` depends on how long the run is. A long run gets those of the ContraCode paper.

#include "data/store/record_store.h"
#include "train/config/config.h"

namespace cognate::train {

/// Such as the size of MoCo's queue. With `train.epochs`, it may wait until the corpus is read.
void fit_task_to_run(Config& config, const data::RecordStore& store);
void choose_warm_up(Config& config, int64_t steps);

}  // namespace cognate::train
