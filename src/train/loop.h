#pragma once

#include <span>

#include "data/sampling/loader.h"
#include "train/hook.h"
#include "train/step/updater.h"

namespace cognate::train {

struct Outcome {
  bool finished;  // and not asked to stop
  Progress progress;
  tasks::Scores last_validation;
};

/// The one training loop. It goes on from `progress` until step `total_steps`, an early stop or a request to stop.
Outcome run_loop(const Config& config, data::Loader& loader, Updater& updater, std::span<Hook* const> hooks,
                 Progress progress, int64_t total_steps);

}  // namespace cognate::train
