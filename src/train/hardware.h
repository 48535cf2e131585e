#pragma once

#include <string>

#include "distributed/group.h"
#include "train/config/config.h"

namespace cognate::train {

/// The device that a rank trains on.
struct Hardware {
  at::Device device = at::kCPU;
  std::string name = "the CPU";
  at::ScalarType precision = at::kFloat;
  /// What this process could hold on it in all; 0 for a card that is not present.
  int64_t available_bytes = 0;
  /// What it held before any work: the program and its libraries, or the CUDA context.
  int64_t idle_bytes = 0;
  int capability = 0;  // 0 for the CPU
};

/// `run.ranks` as a number.
int count_ranks(const Config& config);

/// Sets up the device of the rank that has this place on its host. A config that it cannot serve is an InputError.
Hardware open_hardware(const Config& config, int local_rank);
/// The same, but a GPU need not be present if the config gives a budget.
Hardware assume_hardware(const Config& config);

/// The processors that this process may use, shared with the ranks that may use the same ones. All ranks must call it.
int64_t share_of_processors(const distributed::Group& group);
/// `run.threads: auto`: the same for cores.
int64_t share_of_cores(const distributed::Group& group);

/// Resident memory on the CPU; on a GPU, what LibTorch has reserved.
int64_t memory_in_use(at::Device device);

}  // namespace cognate::train
