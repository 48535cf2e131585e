#pragma once

#include <span>
#include <string>

#include "models/model.h"
#include "tasks/scoring/evaluation_cache.h"
#include "tasks/step.h"

namespace cognate::tasks {

/// Programs 2i and 2i + 1 are partners. Gives the share of programs whose nearest is their partner, by the encoder
/// ("top1") and by the baselines ("tfidf_top1", "ngram_top1"). Every rank has all the programs, and encodes its share
/// of them.
Scores score_partners(const models::Model& model, std::span<const std::string> programs,
                      const distributed::Group& group, EvaluationCache& cache);

}  // namespace cognate::tasks
