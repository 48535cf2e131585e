#pragma once

#include "train/config/config.h"

namespace cognate::train {

struct DataWorkers {
  int64_t threads;
  int64_t ahead;  // examples
};

/// For a rank that has these processors to itself, and this many examples in a step.
DataWorkers size_data_workers(const Config& config, at::Device device, int64_t processors, double examples);

}  // namespace cognate::train
