#pragma once

// The settings whose `auto` depends on how long the run is. A long run gets those of the ContraCode paper.

#include "data/store/record_store.h"
#include "train/config/config.h"

namespace cognate::train {

/// With `train.epochs`, it waits until the corpus is read.
void choose_queue_size(Config& config, const data::RecordStore& store);
void choose_warm_up(Config& config, int64_t steps);

}  // namespace cognate::train
