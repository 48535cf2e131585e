#include "data/readers/columns.h"

#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "data/readers/rows.h"

namespace cognate::data {
namespace {

/// Labels and indices are written as strings or as numbers.
void take_tag(const Row& row, const Column& column, Record& record, Edition edition) {
  if (!take_text(row, column.keys, record, column.name).empty()) return;
  for (const std::string_view key : column.keys) {
    if (const auto number = row.integer(key)) record.fields.insert({column.name, {std::to_string(*number)}});
    if (const auto number = row.other_number(key); number && edition != Edition::kFirst) {
      record.fields.insert({column.name, {*number}});
    }
  }
}

/// Each of the keys that the row has, and after it those numbered from it: `negative_1`, `negative_2` and so on.
std::vector<std::string> keys_in(const Row& row, const std::vector<std::string_view>& keys) {
  std::vector<std::string> found;
  for (const std::string_view key : keys) {
    if (row.has(key)) found.emplace_back(key);
    for (int number = row.has(fmt::format("{}_0", key)) ? 0 : 1; row.has(fmt::format("{}_{}", key, number)); ++number)
      found.push_back(fmt::format("{}_{}", key, number));
  }
  return found;
}

std::string take_all_texts(const Row& row, const Column& column, Record& record) {
  for (const std::string& key : keys_in(row, column.keys)) {
    Row::Texts texts = row.texts(key);
    if (const auto one = texts ? std::nullopt : row.text(key)) texts = {*one};
    if (!texts) return fmt::format("`{}` must be a text or a list of texts", printable(key));
    for (std::string& text : *texts) record.fields[column.name].push_back(std::move(text));
  }
  return "";
}

/// As fp32, so that a file which keeps them so gives the same record.
std::string take_all_numbers(const Row& row, const Column& column, Record& record) {
  for (const std::string& key : keys_in(row, column.keys)) {
    const Row::Numbers numbers = row.numbers(key);
    if (!numbers || !std::ranges::all_of(*numbers, [](double one) { return std::isfinite(static_cast<float>(one)); }))
      return fmt::format("`{}` must be a finite number or a list of those", printable(key));
    for (const double number : *numbers)
      record.fields[column.name].push_back(fmt::format("{}", static_cast<float>(number)));
  }
  return "";
}

}  // namespace

std::string_view take_text(const Row& row, const std::vector<std::string_view>& keys, Record& record,
                           const std::string& field) {
  if (record.fields.contains(field)) return "";
  for (const std::string_view key : keys) {
    std::string text;
    if (!key.ends_with("_tokens")) {
      text = row.text(key).value_or("");
    } else if (const Row::Texts tokens = row.texts(key)) {
      for (const std::string& token : *tokens) text.append(text.empty() ? "" : " ").append(token);
    }
    if (is_blank(text)) continue;
    record.fields[field].push_back(std::move(text));
    return key;
  }
  return "";
}

std::string take_column(const Row& row, const Column& column, Record& record, Edition edition) {
  const auto is_in_row = [&](std::string_view key) { return row.has(key); };
  if (record.fields.contains(column.name) || std::ranges::any_of(column.unless, is_in_row)) return "";
  if (column.type == Column::kAllTexts) return take_all_texts(row, column, record);
  if (column.type == Column::kAllNumbers) return take_all_numbers(row, column, record);
  if (column.type == Column::kTag) take_tag(row, column, record, edition);
  for (const std::string_view key : column.keys) {
    const bool may_be_list =
        column.type == Column::kList || (column.type == Column::kTexts && !key.ends_with("_tokens"));
    Row::Texts texts = may_be_list ? row.texts(key) : std::nullopt;
    if (texts && column.type == Column::kTexts && (std::erase_if(*texts, is_blank), texts->empty())) continue;
    if (texts) record.fields.insert({column.name, std::move(*texts)});
    if (column.type == Column::kText || column.type == Column::kTexts) take_text(row, {key}, record, column.name);
  }
  return "";
}

bool takes_role(const TaskFormat& format, std::string_view role) {
  if (role == "negatives" || role == "scores") return format.is_retrieval && format.use == Use::kTraining;
  if (role.starts_with("target")) return format.layout == Layout::kTranslations;
  if (role == "text") return format.layout == Layout::kDocumented;
  if (role == "label") return format.layout == Layout::kClasses;
  return format.layout != Layout::kTraceTables;
}

NamedColumns::NamedColumns(ColumnNames names, const TaskFormat& format) : names_(std::move(names)) {
  for (const Role& role : kRoles) {
    const std::vector<std::string>& keys = names_[std::string(role.name)];
    if (keys.empty()) continue;
    Column& column = columns_.emplace_back(Column{std::string(role.field), {keys.begin(), keys.end()}, role.type});
    for (const Column& own : format.columns) column.type = own.name == column.name ? own.type : column.type;
    unseen_.insert(keys.begin(), keys.end());
  }
}

void NamedColumns::note(const Row& row) {
  if (first_keys_.empty() && !unseen_.empty()) first_keys_ = row.keys();
  std::erase_if(unseen_, [&](std::string_view key) { return !keys_in(row, {key}).empty(); });
}

void NamedColumns::check(std::string_view input) const {
  if (unseen_.empty()) return;
  throw InputError("{}: no row has a value in the column `{}`; {}", printable(input), printable(*unseen_.begin()),
                   first_keys_.empty() ? "columns can be named only for rows of a data set"
                                       : "name one of " + printable(fmt::to_string(fmt::join(first_keys_, ", ")), 400));
}

}  // namespace cognate::data
