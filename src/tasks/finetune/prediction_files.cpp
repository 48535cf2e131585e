#include "tasks/finetune/prediction_files.h"

#include "base/json.h"
#include "data/readers/line_reader.h"

namespace cognate::tasks {

Answers::Answers(std::string path, bool json) : path_(std::move(path)) {
  for (data::LineReader lines{data::InputStream(path_)}; const auto line = lines.next();) {
    const std::string& text = line->text;
    if (is_blank(text)) continue;
    const size_t tab = std::min(text.find('\t'), text.size());
    const Entry entry =
        json ? read_object(text, line->number) : Entry{std::string(trimmed(text.substr(0, tab))), {text.substr(tab)}};
    if (by_row_.insert(entry).second) continue;
    throw InputError("{}:{}: {} has a line already; keep one", printable(path_), line->number, printable(entry.first));
  }
}

const std::vector<std::string>& Answers::of(const std::string& row) const {
  if (!has(row))
    throw InputError("{} has no line for {}; predict every row of the data", printable(path_), printable(row));
  return by_row_.at(row);
}

Answers::Entry Answers::read_object(const std::string& text, int64_t line) const {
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

std::vector<int64_t> ranks_among(const std::vector<std::string>& answers, std::set<std::string> right) {
  std::vector<int64_t> ranks;
  for (size_t i = 0; i < answers.size(); ++i) {
    if (right.erase(answers[i]) > 0) ranks.push_back(static_cast<int64_t>(i) + 1);
  }
  return ranks;
}

data::CorpusReader read_true_rows(const TaskSpec& spec, const std::string& data) {
  return {{data},
          {.strict = true,
           .task_format = spec.task_format(data::Use::kScoring),
           .split = data::Split::for_use(data::Use::kScoring)}};
}

}  // namespace cognate::tasks
