#include "cli/printing/print_scores.h"

#include "metrics/baselines.h"

namespace cognate::cli {

void print_scores(Json facts, const tasks::Scores& scores, bool json) {
  const tasks::Scores own = tasks::scores_of(scores, "");
  std::vector<std::pair<std::string_view, tasks::Scores>> columns{{"model", own}};
  facts.update(Json(own));
  for (const std::string_view baseline : metrics::kBaselines) {
    const tasks::Scores theirs = tasks::scores_of(scores, baseline);
    if (!theirs.empty()) facts[baseline] = columns.emplace_back(baseline, theirs).second;
  }
  if (json) return fmt::print("{}", to_text(facts, -1));
  fmt::print("{:30}", facts["task"].get<std::string>() +
                          (facts.contains("examples") ? ", " + facts["examples"].dump() + " examples" : ""));
  for (const auto& column : columns) fmt::print("{:>10}", column.first);
  for (const auto& entry : own) {
    fmt::print("\n{:30}", entry.first);
    for (const auto& column : columns) fmt::print("{:10.4f}", column.second.at(entry.first));
  }
  fmt::print("\n");
}

}  // namespace cognate::cli
