#pragma once

#include <array>
#include <set>

#include "data/read_options.h"

namespace cognate::data {

/// What a user may name a column for.
struct Role {
  std::string_view name;
  std::string_view field;  // of the record
  std::string_view meaning;
  Column::Type type = Column::kText;  // unless the task's own column has another
};

constexpr auto kRoles = std::to_array<Role>({
    {"text", "docstring", "the query or description"},
    {"code", "code", "the code, or the query's answer"},
    {"target", "target", "the code's translation"},
    {"target_language", "target_language", "the language of that"},
    {"negatives", "negatives", "wrong answers, each a text or a list"},
    {"scores", "scores", "a teacher's scores, each a number or a list"},
    {"label", "label", "the class", Column::kTag},
    {"name", "name", "the function's name"},
    {"language", "language", "the language"},
    {"path", "path", "the source file's path"},
    {"repository", "repository", "the repository"},
    {"index", "index", "what predictions call the row", Column::kTag},
});

/// Whether the task has any use for it.
bool takes_role(const TaskFormat& format, std::string_view role);

/// The columns that a user has named, which come before all others. It notes which of them the rows have.
class NamedColumns {
 public:
  NamedColumns(ColumnNames names, const TaskFormat& format);
  NamedColumns(const NamedColumns&) = delete;
  NamedColumns& operator=(const NamedColumns&) = delete;

  const std::vector<Column>& columns() const { return columns_; }
  void note(const Row& row);
  /// Throws an InputError if no row so far has had one of them.
  void check(std::string_view input) const;

 private:
  ColumnNames names_;
  std::vector<Column> columns_;  // refers to `names_`
  std::set<std::string_view> unseen_;
  std::vector<std::string> first_keys_;
};

/// Sets the column's field, unless the record has it or the row lacks it. Gives what is wrong with the row, or nothing.
std::string take_column(const Row& row, const Column& column, Record& record, Edition edition);

/// Sets the field from the first of the keys that holds some text, and returns that key. A field is set only once.
std::string_view take_text(const Row& row, const std::vector<std::string_view>& keys, Record& record,
                           const std::string& field);

}  // namespace cognate::data
