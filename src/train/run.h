#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "train/config/task_config.h"
#include "train/trainer.h"

namespace cognate::train {

/// A run whose config has been checked, and nothing else done.
struct Request {
  Config config;
  distributed::Placement placement;
  std::optional<fs::path> checkpoint;  // to go on from
  std::optional<RunFolder> folder;     // rank 0's, of a run that exists
};

// `settings` are `key=value`, as given to --set.
Request request_new_run(const fs::path& config_file, const std::vector<std::string>& settings, Command command,
                        const distributed::Placement& placement);
Request request_resume(const fs::path& run, const std::vector<std::string>& settings,
                       const distributed::Placement& placement);

struct RunSummary {
  Outcome outcome;
  bool had_finished = false;  // before this call, which then changed nothing
};

/// Trains as the rank that the request's placement names.
RunSummary execute_run(Request& request);

}  // namespace cognate::train
