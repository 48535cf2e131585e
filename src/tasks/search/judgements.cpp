#include "tasks/search/judgements.h"

#include <unordered_map>

namespace cognate::tasks {

Judgements::Judgements(std::span<const data::Record> records) {
  std::unordered_map<uint64_t, int64_t> programs;
  std::map<std::pair<uint64_t, std::string_view>, size_t> by_id;     // each source has ids of its own
  std::set<std::pair<std::string_view, std::string_view>> triplets;  // a pair comes once for each of its negatives
  for (const data::Record& record : records) {
    if (record.fields.contains("negatives") && !triplets.emplace(record.text("docstring"), record.text("code")).second)
      continue;
    if (!record.text("docstring").empty()) {
      texts.emplace_back(record.text("docstring"));
      queries.push_back({&record, {}, {}});
    }
    if (record.fields.contains("relevant")) continue;
    if (!record.text("docstring").empty()) queries.back() = {&record, {{documents.size(), 1}}, {1}};
    const auto [place, is_new] = programs.try_emplace(record.programs_hash(), std::ssize(distinct));
    if (is_new) distinct.emplace_back(record.text("code"));
    program_of_document.push_back(place->second);
    by_id.emplace(std::pair(record.source, record.text("index")), documents.size());
    documents.push_back(&record);
  }
  for (Query& query : queries) {
    const std::span<const std::string> ids = query.record->values("relevant");
    for (size_t i = 0; i < ids.size(); ++i) {
      query.grades.push_back(std::strtod(query.record->values("grades")[i].c_str(), nullptr));
      const auto found = by_id.find({query.record->source, ids[i]});
      if (found != by_id.end()) query.answers.push_back({found->second, query.grades.back()});
    }
  }
}

std::vector<metrics::Relevance> Judgements::relevance(const Query& query) const {
  std::vector all(documents.size(), metrics::Relevance::kWrong);
  for (const Answer& answer : query.answers) all[answer.document] = metrics::Relevance::kRight;
  if (query.record->fields.contains("relevant")) return all;
  const size_t own = query.answers.front().document;
  for (size_t later = own + 1; later < all.size(); ++later) {
    if (program_of_document[later] == program_of_document[own]) all[later] = metrics::Relevance::kIgnored;
  }
  return all;
}

}  // namespace cognate::tasks
