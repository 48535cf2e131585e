#include "metrics/ranking.h"
#include "tasks/clones/spec.h"
#include "tasks/finetune/prediction_files.h"

namespace cognate::tasks {

Scores score_clones_file(const TaskSpec& spec, const std::string& predictions, const std::string& data) {
  const Answers answers(predictions, /*json=*/true);
  data::CorpusReader rows = read_true_rows(spec, data);
  std::map<std::string, std::set<std::string>> classes;
  while (const auto record = rows.next()) classes[std::string(record->text("label"))].insert(index_of(*record));
  Scores sums;
  size_t queries = 0;
  for (const auto& [label, members] : classes) {
    for (const std::string& query : members) {
      std::set<std::string> mates = members;
      mates.erase(query);
      if (mates.empty()) continue;
      sums["map_at_r"] += metrics::average_precision(ranks_among(answers.of(query), mates), mates.size(), mates.size());
      ++queries;
    }
  }
  return averaged(sums, queries);
}

}  // namespace cognate::tasks
