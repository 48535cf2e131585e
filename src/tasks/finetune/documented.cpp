// The records of the tasks that pair code with its docstring.

#include <algorithm>

#include "syntax/language.h"
#include "syntax/outline/outline.h"
#include "tasks/finetune/documented.h"
#include "tasks/finetune/finetuning.h"

namespace cognate::tasks {
namespace {

/// For Edition::kFirst, whose runs resume by it.
void remove_docstring_by_words(std::string& code, std::string_view docstring) {
  const std::vector<std::string_view> words = syntax::words_of(code);
  const auto found = std::ranges::search(words, syntax::words_of(docstring));
  if (found.empty()) return;
  const size_t start = found.front().data() - code.data();
  const size_t end = found.back().data() + found.back().size() - code.data();
  for (const std::string_view quotes : {R"(""")", "'''"}) {
    const size_t open = code.rfind(quotes, start);
    const size_t close = code.find(quotes, end);
    if (open == std::string::npos || close == std::string::npos) continue;
    if (!std::ranges::none_of(code.substr(open, start - open), syntax::is_word_part)) continue;
    code.erase(open, close + quotes.size() - open);
    return;
  }
  // Tokens on one line have had their comments taken out, and a single word is as likely to be a name.
  if (code.find('\n') != std::string::npos && found.size() > 1) code.erase(start, end - start);
}

}  // namespace

std::vector<data::Column> documented_columns() {
  return {{"code", {"code_tokens", "function_tokens"}}, {"docstring", {"docstring_tokens"}}, {"url", {"url"}}};
}

/// A function without a text is a candidate for the others' texts.
data::Items preprocess_searchable(data::Record record, data::Use use) {
  keep_first_variant(record);
  const std::string_view docstring = record.text("docstring");
  if (docstring.empty() && use == data::Use::kTraining) return {data::Skipped{"undocumented function"}};
  record.fields.insert({"index", {std::to_string(record.id)}});  // so that skipped rows shift none
  record.fields.erase("header");
  // Code may hold its description, as Python's does, which would give the answer away.
  std::string& code = record.fields["code"].front();
  if (!docstring.empty())
    code = syntax::without_description(code, syntax::language_named(record.text("language")), docstring);
  return {std::move(record)};
}

data::Items preprocess_documented(data::Record record, data::Use use) {
  return preprocess_searchable(std::move(record), use == data::Use::kScoring ? data::Use::kTraining : use);
}

data::Items preprocess_documented_first_edition(data::Record record, data::Use /*use*/) {
  keep_first_variant(record);
  if (record.text("docstring").empty()) return {data::Skipped{"undocumented function"}};
  record.fields.insert({"index", {std::to_string(record.id)}});
  remove_docstring_by_words(record.fields["code"].front(), record.text("docstring"));
  return {std::move(record)};
}

}  // namespace cognate::tasks
