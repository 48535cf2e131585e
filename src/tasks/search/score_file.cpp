#include "metrics/ranking.h"
#include "tasks/finetune/prediction_files.h"
#include "tasks/search/spec.h"

namespace cognate::tasks {

Scores score_search_file(const TaskSpec& spec, const std::string& predictions, const std::string& data) {
  const Answers answers(predictions, /*json=*/true);
  Scores sums;
  size_t texts = 0;
  for (data::CorpusReader rows = read_true_rows(spec, data); const auto record = rows.next();) {
    if (record->text("docstring").empty()) continue;  // a candidate only
    const std::string index = index_of(*record);
    const std::string query = answers.has(record->text("url")) ? std::string(record->text("url")) : index;
    const std::span<const std::string> right =
        record->fields.contains("relevant") ? record->values("relevant") : std::span(&index, 1);
    sums["mrr"] += metrics::reciprocal_rank(ranks_among(answers.of(query), {right.begin(), right.end()}));
    ++texts;
  }
  return averaged(sums, texts);
}

}  // namespace cognate::tasks
