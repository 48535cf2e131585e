#pragma once

#include "base/json.h"
#include "tasks/scoring/scores.h"

namespace cognate::cli {

/// As a table beside the baselines', or as one object in which `facts` come first.
void print_scores(Json facts, const tasks::Scores& scores, bool json);

/// A table of the scores before and after training, beside the baselines'.
void print_comparison(const tasks::Scores& before, const tasks::Scores& after);

}  // namespace cognate::cli
