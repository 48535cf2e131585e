#include "cli/printing/print_scores.h"

#include "metrics/baselines.h"

namespace cognate::cli {

namespace {

using ScoreColumns = std::vector<std::pair<std::string_view, tasks::Scores>>;

ScoreColumns with_baselines(ScoreColumns columns, const tasks::Scores& scores) {
  for (const std::string_view baseline : metrics::kBaselines) {
    if (tasks::Scores theirs = tasks::scores_of(scores, baseline); !theirs.empty())
      columns.emplace_back(baseline, std::move(theirs));
  }
  return columns;
}

void print_score_table(std::string_view title, const ScoreColumns& columns) {
  fmt::print("{:30}", title);
  for (const auto& column : columns) fmt::print("{:>10}", column.first);
  for (const auto& entry : columns.front().second) {
    fmt::print("\n{:30}", entry.first);
    for (const auto& column : columns) fmt::print("{:10.4f}", column.second.at(entry.first));
  }
  fmt::print("\n");
}

}  // namespace

void print_scores(Json facts, const tasks::Scores& scores, bool json) {
  const ScoreColumns columns = with_baselines({{"model", tasks::scores_of(scores, "")}}, scores);
  facts.update(Json(columns.front().second));
  for (const auto& [baseline, theirs] : std::span(columns).subspan(1)) facts[baseline] = theirs;
  if (json) return fmt::print("{}", to_text(facts, -1));
  const std::string examples = facts.contains("examples") ? ", " + facts["examples"].dump() + " examples" : "";
  print_score_table(facts["task"].get<std::string>() + examples, columns);
}

void print_comparison(const tasks::Scores& before, const tasks::Scores& after) {
  print_score_table(
      "held out",
      with_baselines({{"before", tasks::scores_of(before, "")}, {"after", tasks::scores_of(after, "")}}, after));
}

}  // namespace cognate::cli
