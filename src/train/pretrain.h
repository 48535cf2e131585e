#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "train/trainer.h"

namespace cognate::train {

struct RunSummary {
  fs::path folder;
  Outcome outcome;
  bool had_finished = false;  // before this call, which then changed nothing
};

// `settings` are `key=value`, as given to --set.
RunSummary pretrain(const fs::path& config_file, const std::vector<std::string>& settings);
RunSummary resume(const fs::path& run, const std::vector<std::string>& settings);

}  // namespace cognate::train
