#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/readers/file_reader.h"

namespace cognate::data {

/// A JSON object, a pickled dict or a row of a table.
class Row {
 public:
  using Texts = std::optional<std::vector<std::string>>;

  using Numbers = std::optional<std::vector<double>>;

  virtual ~Row() = default;

  virtual std::vector<std::string> keys() const = 0;
  /// Whether the key is there, and not null.
  virtual bool has(std::string_view key) const = 0;
  /// These give nothing for a value of another type.
  virtual std::optional<std::string> text(std::string_view key) const = 0;
  virtual std::optional<int64_t> integer(std::string_view key) const = 0;
  /// A number that is no `integer`, as text. The 1.0 that pandas makes of a 1 gives "1".
  virtual std::optional<std::string> other_number(std::string_view /*key*/) const { return std::nullopt; }
  virtual Texts texts(std::string_view key) const = 0;
  /// Of a number, or a list of them.
  virtual Numbers numbers(std::string_view key) const = 0;
};

/// Makes records of the rows of one file, under whichever keys their data set uses.
class RowReader {
 public:
  RowReader(const std::string& path, ReadOptions options);

  Items read_object(const Row& row, int64_t line) const;
  /// `variants` is nothing if they were not all strings.
  Item read_variants(Row::Texts variants, int64_t line) const;

 private:
  /// The columns of the user and of the task. Gives what is wrong with one, or nothing.
  std::string take_columns(const Row& row, Record& record) const;
  /// All usual fields but the code.
  void describe(const Row& row, Record& record) const;
  Items read_content(const Record& file) const;

  std::string path_;
  ReadOptions options_;
  std::string language_;  // of rows that name none
};

/// Some of ContraCode's functions have lost the first letters of the keyword. `name` is the function's, if known.
void restore_function_keyword(std::string& code, std::optional<std::string_view> name);

}  // namespace cognate::data
