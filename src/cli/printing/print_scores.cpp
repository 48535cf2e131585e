#include "cli/printing/print_scores.h"

#include "api/task_session.h"
#include "metrics/baselines.h"

namespace cognate::cli {

namespace {

using ScoreColumns = std::vector<std::pair<std::string_view, tasks::Scores>>;

ScoreColumns with_baselines(ScoreColumns columns, const Evaluation& evaluation) {
  for (const std::string_view baseline : metrics::kBaselines) {
    if (const auto theirs = evaluation.baselines.find(std::string(baseline)); theirs != evaluation.baselines.end())
      columns.emplace_back(baseline, theirs->second);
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

Json describe(const Evaluation& evaluation) {
  Json facts{{"task", evaluation.task}};
  if (evaluation.examples > 0) facts["examples"] = evaluation.examples;
  facts.update(Json(evaluation.scores));
  for (const auto& [baseline, theirs] : with_baselines({}, evaluation)) facts[baseline] = theirs;
  return facts;
}

void print_scores(const Evaluation& evaluation, bool json) {
  if (json) return fmt::print("{}", to_text(describe(evaluation), -1));
  const std::string examples = evaluation.examples > 0 ? fmt::format(", {} examples", evaluation.examples) : "";
  print_score_table(evaluation.task + examples, with_baselines({{"model", evaluation.scores}}, evaluation));
}

void print_comparison(const tasks::Scores& before, const tasks::Scores& after) {
  const Evaluation last = api::make_evaluation("", 0, after);
  print_score_table("held out",
                    with_baselines({{"before", tasks::scores_of(before, "")}, {"after", last.scores}}, last));
}

}  // namespace cognate::cli
