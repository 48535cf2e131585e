#include "tasks/scoring/evaluation.h"

namespace cognate::tasks {

void Evaluation::add_baselines(Scores& scores, const std::function<Scores()>& score) const {
  const Scores& baselines = cache.get("baselines", score);
  scores.insert(baselines.begin(), baselines.end());
}

std::string Evaluation::compared_pooling() const {
  return pooling.empty() ? model.description().compared_pooling() : pooling;
}

std::vector<std::string> texts_of(std::span<const data::Record> records, std::string_view field) {
  std::vector<std::string> texts;
  texts.reserve(records.size());
  for (const data::Record& record : records) texts.emplace_back(record.text(field));
  return texts;
}

std::string index_of(const data::Record& record) {
  return record.text("index").empty() ? std::to_string(record.id) : std::string(record.text("index"));
}

}  // namespace cognate::tasks
