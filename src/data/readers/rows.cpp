#include "data/readers/rows.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <utility>

#include <spdlog/fmt/ranges.h>
#include "base/text.h"
#include "data/discover/languages.h"
#include "data/readers/columns.h"
#include "data/readers/source/reading_memory.h"
#include "data/readers/source/source_text.h"
#include "data/readers/source/split_source.h"
#include "syntax/language.h"

namespace cognate::data {
namespace {

std::string_view language_of_path(std::string_view path, Edition edition) {
  return source_kind(path, edition).empty() ? "" : language_by_extension(path);
}

/// Whether the code defines the function `main` as C and C++ do.
bool defines_c_main(std::string_view code) {
  const std::vector<std::string_view> words = syntax::words_of(code);
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] != "main" || (i > 0 && syntax::is_any(words[i - 1], {"def", "fn", "fun", "func", "function"})))
      continue;
    const std::string_view rest = trimmed(code.substr(words[i].data() + words[i].size() - code.data()));
    const size_t close = rest.find(')');
    if (!rest.starts_with('(') || close == std::string_view::npos) continue;
    const bool is_java = rest.substr(0, close).find("String") != std::string_view::npos;
    const bool is_typed = i > 0 && syntax::is_any(words[i - 1], {"int", "void"});
    if (!is_java && (is_typed || trimmed(rest.substr(close + 1)).starts_with('{'))) return true;
  }
  return false;
}

Item with_variants(Record record, Row::Texts variants) {
  if (!variants) return Broken{record.line, "variants must be an array of strings"};
  std::erase_if(*variants, is_blank);
  if (variants->empty()) return Broken{record.line, "the array of variants holds no code"};
  record.fields["variants"] = std::move(*variants);
  return record;
}

}  // namespace

void restore_function_keyword(std::string& code, std::optional<std::string_view> name) {
  constexpr std::string_view kKeyword = "function";
  const std::string_view word = std::string_view(code).substr(0, code.find_first_of(" (*"));
  if (word.empty() || !kKeyword.ends_with(word)) return;
  const size_t parenthesis = code.find_first_of("(=;,.{\n");
  if (parenthesis == std::string::npos || code[parenthesis] != '(') return;
  // `on(event) {}` may be a method.
  const bool nameless = code.find_first_not_of(' ', word.size()) == parenthesis;
  if (nameless && (name ? word == *name : word.size() <= 3)) return;
  code.insert(0, kKeyword, 0, kKeyword.size() - word.size());
}

RowReader::RowReader(const std::string& path, ReadOptions options)
    : path_(path),
      options_(std::move(options)),
      language_(options_.language.empty() ? language_of_table(path) : options_.language) {}

std::string RowReader::take_columns(const Row& row, Record& record) const {
  const auto take_all = [&](const std::vector<Column>& columns) {
    std::string fault;
    for (size_t i = 0; i < columns.size() && fault.empty(); ++i)
      fault = take_column(row, columns[i], record, options_.edition);
    return fault;
  };
  if (options_.named_columns) {
    options_.named_columns->note(row);
    if (std::string fault = take_all(options_.named_columns->columns()); !fault.empty()) return fault;
  }
  return take_all(options_.task_format.columns);
}

void RowReader::describe(const Row& row, Record& record) const {
  take_text(row, {"func_name", "identifier"}, record, "name");
  take_text(row, {"docstring", "func_documentation_string", "docstring_tokens"}, record, "docstring");
  take_text(row, {"repo", "repo_name", "repository", "repository_name", "nwo"}, record, "repository");
  take_text(row, {"path", "func_path_in_repository"}, record, "path");
  take_column(row, {"label", {"label"}, Column::kTag}, record, options_.edition);
  take_column(row, {"index", {"index", "idx"}, Column::kTag}, record, options_.edition);
  const auto from_column = record.fields.extract("language");
  const std::string named = from_column ? from_column.mapped().front() : row.text("language").value_or("");
  std::string_view language = language_by_name(named);
  if (language.empty()) language = is_blank(named) ? language_of_path(record.text("path"), options_.edition) : named;
  if (language.empty()) language = language_;
  if (!language.empty()) record.fields["language"] = {std::string(language)};
}

Item RowReader::read_variants(Row::Texts variants, int64_t line) const {
  Record record;
  record.line = line;
  if (!language_.empty()) record.fields["language"] = {language_};
  return with_variants(std::move(record), std::move(variants));
}

Items RowReader::read_object(const Row& row, int64_t line) const {
  Record record;
  record.line = line;
  if (std::string fault = take_columns(row, record); !fault.empty() && options_.task_format.use == Use::kTraining)
    return {Broken{line, std::move(fault)}};  // only training reads the columns that can be at fault
  describe(row, record);
  Items items;
  if (row.has("variants")) {
    record.fields.erase("code");
    items.push_back(with_variants(std::move(record), row.texts("variants")));
    return items;
  }
  if (record.fields.contains("code")) return {std::move(record)};  // from a column of the task's
  const std::string_view key =
      take_text(row, {"code", "function", "func", "func_code_string", "content", "code_tokens"}, record, "code");
  if (!options_.whole_rows && (key == "content" || (key.empty() && row.text("content")))) return read_content(record);
  if (key.empty()) {
    return {Broken{
        line,
        fmt::format("the row has no `code`, `function`, `content` or `code_tokens` with text in it (its keys are {})",
                    printable(fmt::to_string(fmt::join(row.keys(), ", "))))}};
  }
  if (key == "function") restore_function_keyword(record.fields["code"].front(), record.text("name"));
  // POJ-104 names no language, and each of its rows is a program in C or C++.
  if (row.has("label") && row.has("index")) {
    const std::string_view code = record.text("code");
    if (options_.edition == Edition::kFirst ? code.find("main") != std::string_view::npos : defines_c_main(code)) {
      record.fields.insert({"language", {"cpp"}});
    }
  }
  items.emplace_back(std::move(record));
  return items;
}

Items RowReader::read_content(const Record& file) const {
  const std::string_view text = file.text("code");
  if (is_binary(text)) return {Skipped{"binary file"}};
  std::string_view kind = source_kind(file.text("path"), options_.edition);
  if (!options_.include.minified && kind != kNotebook && is_minified(file.text("path"), text)) {
    return {Skipped{"minified file"}};
  }
  if (kind != kNotebook && kind != kComponent) kind = file.text("language");
  if (kind.empty()) kind = syntax::default_language().name;
  check_room_to_split(fmt::format("{}:{}", path_, file.line), text, kind, options_);
  Items items = split_source(text, kind, options_);
  for (Item& item : items) {
    if (auto* record = std::get_if<Record>(&item)) {
      record->line = file.line;
      record->fields.insert(file.fields.begin(), file.fields.end());
    } else if (auto* broken = std::get_if<Broken>(&item)) {
      *broken = {file.line, fmt::format("line {} of `content`: {}", broken->line, broken->reason)};
    }
  }
  return items;
}

}  // namespace cognate::data
