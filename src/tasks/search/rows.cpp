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
  for (std::string& margin : scores->second)
    margin = margin.starts_with('-') ? margin.substr(1) : fmt::format("-{}", margin);
  scores->second.insert(scores->second.begin(), "0");
  return "";
}

/// Tables fill short lists with empty texts.
void drop_blank_negatives(data::Record& record) {
  std::vector<std::string>& negatives = record.fields["negatives"];
  for (ptrdiff_t i = std::ssize(negatives) - 1; i >= 0; --i) {
    if (!is_blank(negatives[i])) continue;
    negatives.erase(negatives.begin() + i);
    if (const auto scores = record.fields.find("scores"); scores != record.fields.end())
      scores->second.erase(scores->second.begin() + i + 1);
  }
  if (negatives.empty()) record.fields.erase("negatives");
}

data::Item as_training_pair(data::Record record) {
  if (std::string fault = complete_scores(record); !fault.empty()) return data::Broken{record.line, std::move(fault)};
  drop_blank_negatives(record);
  return preprocess_searchable(std::move(record), data::Use::kTraining).front();
}

}  // namespace

std::vector<data::Column> search_columns() {
  using data::Column;
  std::vector<Column> columns = documented_columns();
  columns.insert(
      columns.end(),
      {{"docstring", {"docstring", "func_documentation_string", "query", "anchor", "question"}},
       {"code",
        {"positive", "pos", "answer"},
        Column::kTexts,
        false,
        {"code", "function", "func", "func_code_string", "content"}},
       {"negatives", {"negatives", "negative", "neg"}, Column::kAllTexts},
       {"scores", {"scores", "pos_scores", "neg_scores"}, Column::kAllNumbers},
       {"unpaired_scores", {"neg_scores"}, Column::kAllNumbers, false, {"pos_scores"}},
       {"is_match", {"label"}, Column::kTag, false, {"docstring", "docstring_tokens", "func_documentation_string"}},
       {"kind", {"mined_from"}}});
  return columns;
}

/// In training, each of several positives makes a pair.
data::Items preprocess_search(data::Record record, data::Use use) {
  const bool has_negatives = record.fields.contains("negatives");
  if (record.text("is_match") == "0" && !has_negatives && use != data::Use::kPredicting)
    return {data::Skipped{"label-0 pair"}};
  if (use != data::Use::kTraining) return preprocess_searchable(std::move(record), use);
  if (record.fields.contains("unpaired_scores")) record.fields.erase("scores");
  const std::vector<std::string> positives(record.values("code").begin(), record.values("code").end());
  // The rows of one text are held out together.
  if ((has_negatives || positives.size() > 1) && record.text("path").empty())
    record.fields["group"] = {std::string(record.text("docstring"))};
  if (positives.size() < 2) return {as_training_pair(std::move(record))};
  record.fields["shares_text"] = {};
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
    items.push_back(as_training_pair(record));
  }
  return items;
}

}  // namespace cognate::tasks
