#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "train/config/task_config.h"

namespace cognate::train {

// Both apply `settings`, as given to --set, over the file. They give a resolved config, or throw one InputError with
// every problem, having read no corpus.

Config read_new_config(const fs::path& file, const std::vector<std::string>& settings,
                       Command command = Command::kEither);

/// From the run folder's config. Keys that are fixed must be as they were in `checkpoint`, if there is one.
Config read_resumed_config(const fs::path& run, const std::optional<fs::path>& checkpoint,
                           const std::vector<std::string>& settings);

}  // namespace cognate::train
