#pragma once

#include "base/json.h"
#include "tasks/scoring/scores.h"

namespace cognate::cli {

/// As a table beside the baselines', or as one object in which `facts` come first.
void print_scores(Json facts, const tasks::Scores& scores, bool json);

}  // namespace cognate::cli
