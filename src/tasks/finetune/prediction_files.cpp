#include "tasks/finetune/prediction_files.h"

#include <set>

#include "base/json.h"
#include "data/discover/file_uses.h"
#include "data/readers/line_reader.h"
#include "metrics/overlap.h"
#include "metrics/ranking.h"
#include "tasks/finetune/task_kinds.h"

namespace cognate::tasks {
namespace {

/// What each line of a file says about the row that it names.
class Answers {
 public:
  /// Lines are JSON objects, or else idx<TAB>text.
  Answers(std::string path, bool json) : path_(std::move(path)) {
    for (data::LineReader lines{data::InputStream(path_)}; const auto line = lines.next();) {
      const std::string& text = line->text;
      if (is_blank(text)) continue;
      const size_t tab = std::min(text.find('\t'), text.size());
      const Entry entry =
          json ? read_object(text, line->number) : Entry{std::string(trimmed(text.substr(0, tab))), {text.substr(tab)}};
      if (by_row_.insert(entry).second) continue;
      throw InputError("{}:{}: {} has a line already; keep one", printable(path_), line->number,
                       printable(entry.first));
    }
  }

  const auto& all() const { return by_row_; }
  bool has(std::string_view row) const { return by_row_.contains(std::string(row)); }
  const std::vector<std::string>& of(const std::string& row) const {
    if (!has(row))
      throw InputError("{} has no line for {}; predict every row of the data", printable(path_), printable(row));
    return by_row_.at(row);
  }

 private:
  using Entry = std::pair<std::string, std::vector<std::string>>;

  Entry read_object(const std::string& text, int64_t line) const {
    const std::string place = fmt::format("{}:{}", path_, line);
    const Json object = parse_json(text, place);
    const char* key = object.contains("url") ? "url" : "index";
    if (!object.contains(key) || !object.contains("answers") || !object["answers"].is_array()) {
      throw InputError("{}: expected an object with `index` or `url`, and a list of `answers`; mend it",
                       printable(place));
    }
    const auto as_text = [](const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); };
    Entry entry{as_text(object[key]), {}};
    for (const Json& answer : object["answers"]) entry.second.push_back(as_text(answer));
    return entry;
  }

  std::string path_;
  std::map<std::string, std::vector<std::string>> by_row_;
};

/// An answer counts only the first time that it is given.
std::vector<int64_t> ranks_among(const std::vector<std::string>& answers, std::set<std::string> right) {
  std::vector<int64_t> ranks;
  for (size_t i = 0; i < answers.size(); ++i) {
    if (right.erase(answers[i]) > 0) ranks.push_back(static_cast<int64_t>(i) + 1);
  }
  return ranks;
}

Scores score_clone_answers(const Answers& answers, data::CorpusReader& rows) {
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

}  // namespace

Scores score_prediction_file(const std::string& task, const std::string& predictions, const std::string& data) {
  data::FileUses uses;
  uses.read(predictions);
  uses.read(data);
  if (task == "summaries") uses.read(data);  // once to tell its layout
  uses.check();
  const Answers answers(predictions, /*json=*/task != "summaries");
  Scores sums;
  size_t count = 0;
  const auto add_summary = [&](const std::string& row, std::string_view truth) {
    sums["bleu"] += metrics::sentence_bleu(answers.of(row).front(), truth);
    ++count;
  };
  if (task == "summaries" && !trimmed(decode_text(data::InputStream(data).peek())).starts_with('{')) {
    const Answers references(data, /*json=*/false);
    for (const auto& [row, text] : references.all()) add_summary(row, text.front());
    return averaged(sums, count);
  }
  data::CorpusReader rows({data}, {.strict = true, .task_format = task_kind(task).task_format(data::Use::kScoring)});
  if (task == "clones") return score_clone_answers(answers, rows);
  while (const auto record = rows.next()) {
    const std::string index = index_of(*record);
    if (task == "summaries") {
      add_summary(index, record->text("docstring"));
      continue;
    }
    if (record->text("docstring").empty()) continue;  // a candidate only
    const std::string query = answers.has(record->text("url")) ? std::string(record->text("url")) : index;
    sums["mrr"] += metrics::reciprocal_rank(ranks_among(answers.of(query), {index}));
    ++count;
  }
  return averaged(sums, count);
}

}  // namespace cognate::tasks
