// What `search` reads of a row: a pair, a triplet, or a list of negatives with a teacher's scores.

#include "tasks/finetune/documented.h"
#include "tasks/search/spec.h"

namespace cognate::tasks {
namespace {

/// Leaves the positive's score and then each negative's. Gives what is wrong, or nothing.
std::string complete_scores(data::Record& record) {
  const auto scores = record.fields.find("scores");
  const size_t negatives = record.values("negatives").size();
  if (scores == record.fields.end() || scores->second.size() == negatives + 1) return "";
  if (scores->second.size() != negatives) {
    return fmt::format("the row has {} and {}; it takes the positive's and then each negative's, or a margin for each",
                       counted(std::ssize(scores->second), "score"),
                       counted(static_cast<int64_t>(negatives), "negative"));
  }
  for (std::string& margin : scores->second) margin = margin.starts_with('-') ? margin.substr(1) : "-" + margin;
  scores->second.insert(scores->second.begin(), "0");
  return "";
}

}  // namespace

std::vector<data::Column> search_columns() {
  using data::Column;
  std::vector<Column> columns = documented_columns();
  columns.insert(columns.end(),
                 {{"docstring", {"docstring", "func_documentation_string", "query", "anchor", "question"}},
                  {"code",
                   {"positive", "pos", "answer"},
                   Column::kTexts,
                   false,
                   {"code", "function", "func", "func_code_string", "content"}},
                  {"negatives", {"negatives", "negative", "neg"}, Column::kAllTexts},
                  {"scores", {"scores", "pos_scores", "neg_scores"}, Column::kAllNumbers}});
  return columns;
}

/// In training, each of several positives makes a pair.
data::Items preprocess_search(data::Record record, data::Use use) {
  if (use != data::Use::kTraining) return preprocess_searchable(std::move(record), use);
  const std::vector<std::string> positives(record.values("code").begin(), record.values("code").end());
  if (positives.size() < 2) {
    if (std::string fault = complete_scores(record); !fault.empty())
      return {data::Broken{record.line, std::move(fault)}};
    return preprocess_searchable(std::move(record), use);
  }
  const std::vector<std::string> scores(record.values("scores").begin(), record.values("scores").end());
  if (!scores.empty() && scores.size() != positives.size() + record.values("negatives").size())
    return {data::Broken{record.line,
                         "the row has several positives, and so takes a score for each and for each negative"}};
  data::Items items;
  for (size_t i = 0; i < positives.size(); ++i) {
    record.fields["code"] = {positives[i]};
    if (!scores.empty()) {
      record.fields["scores"].assign(scores.begin() + std::ssize(positives) - 1, scores.end());
      record.fields["scores"].front() = scores[i];
    }
    items.push_back(preprocess_searchable(record, use).front());
  }
  return items;
}

}  // namespace cognate::tasks
