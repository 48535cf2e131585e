#pragma once

#include "base/json.h"
#include "cognate/evaluate.h"
#include "tasks/scoring/scores.h"

namespace cognate::cli {

/// The number of examples is left out if it is 0.
Json describe(const Evaluation& evaluation);
/// As a table beside the baselines', or as that object.
void print_scores(const Evaluation& evaluation, bool json);

/// A table of the scores before and after training, beside the baselines'.
void print_comparison(const tasks::Scores& before, const tasks::Scores& after);

}  // namespace cognate::cli
