#pragma once

#include <map>
#include <string>

#include "base/files.h"

namespace cognate::report {

/// A run's curves, samples and config as one HTML page, which has no script and loads nothing.
/// `scores_at_start` are the held-out scores of step 0, which the run's metrics lack.
std::string make_page(const fs::path& run, const std::map<std::string, double>& scores_at_start);

}  // namespace cognate::report
