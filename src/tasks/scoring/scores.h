#pragma once

#include <map>
#include <string>
#include <string_view>

namespace cognate::tasks {

/// Named figures. A baseline's has the model's name after its own and an underscore.
using Scores = std::map<std::string, double>;

Scores averaged(Scores sums, size_t count);
/// Those of one baseline, under the model's names; or with an empty name, the model's own.
Scores scores_of(const Scores& all, std::string_view baseline);
/// "top1 0.912, tfidf_top1 0.950"
std::string describe_scores(const Scores& scores);

}  // namespace cognate::tasks
