#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "data/readers/line_reader.h"

namespace cognate::data {

/// Streams a table with a header. The separator is a comma, a semicolon or a tab, as the header shows.
class CsvReader {
 public:
  /// A header that lacks one of `required` is an InputError. Case and outer spaces do not matter there.
  CsvReader(const std::string& path, const std::vector<std::string>& required);
  CsvReader(InputStream stream, const std::vector<std::string>& required);

  /// In lower case.
  const std::vector<std::string>& columns() const { return columns_; }

  /// Moves to the next row that has more than separators. A quote that is never closed is an InputError.
  bool next();
  /// Where the row starts.
  int64_t line() const { return line_; }
  /// Empty for a column that the table or the row lacks.
  std::string_view operator[](std::string_view column) const;
  /// Whether the row has more cells than the header, as when a separator in its text is not quoted.
  bool overflows() const { return cells_.size() > columns_.size(); }

 private:
  std::string path_;
  LineReader lines_;
  char separator_ = 0;
  int64_t line_ = 0;
  std::vector<std::string> columns_;
  std::vector<std::string> cells_;
};

/// In quotes if it needs them, and after an apostrophe if a spreadsheet would take it for a formula.
std::string csv_cell(std::string_view text);

}  // namespace cognate::data
