#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "cognate/run.h"
#include "train/config/task_config.h"

namespace cognate::train {

RunConfig read_config_file(const fs::path& file);

// Both give a resolved config, or throw one InputError with every problem. They read no corpus.

Config read_new_config(const RunConfig& given, Command command = Command::kEither);

/// From the run folder's config, with `settings` over it. Keys that are fixed must be as they were in `checkpoint`, if
/// there is one.
Config read_resumed_config(const fs::path& run, const std::optional<fs::path>& checkpoint,
                           const std::vector<std::string>& settings);

/// Nothing else of the config is checked.
std::string read_run_dir(const RunConfig& given);

}  // namespace cognate::train
