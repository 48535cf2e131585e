#include "data/readers/tables/csv.h"

#include <spdlog/fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "data/readers/other_formats.h"
#include "data/readers/tables/arrow.h"

namespace cognate::data {

namespace {

InputStream open_table(const std::string& path) {
  InputStream stream(path);
  refuse_other_format(stream.peek(), path);
  if (arrow_format_of(stream.peek())) throw InputError("{} is no plain table; save it as CSV", printable(path));
  return stream;
}

bool starts_formula(std::string_view text) {
  const bool is_number =
      text.size() > 1 && text[0] == '-' && text.find_first_not_of("0123456789", 1) == std::string::npos;
  return !is_number && (text.find_first_of("\t\r") == 0 || trimmed(text).find_first_of("=+-@") == 0);
}

}  // namespace

CsvReader::CsvReader(const std::string& path, const std::vector<std::string>& required)
    : CsvReader(open_table(path), required) {}

CsvReader::CsvReader(InputStream stream, const std::vector<std::string>& required)
    : path_(stream.path()), lines_(std::move(stream)) {
  next();
  for (const std::string& cell : cells_) columns_.push_back(lower_case(trimmed(cell)));
  for (const std::string& name : required) {
    if (std::ranges::count(columns_, name) > 0) continue;
    throw InputError("{}:{}: the header has no column {}; start the file with a line that names {}", printable(path_),
                     std::max<int64_t>(1, line_), name, fmt::join(required, ", "));
  }
}

bool CsvReader::next() {
  auto line = lines_.next();
  const auto is_passed_over = [&](std::string_view text) {
    const bool excels_hint = separator_ == 0 && text.starts_with("sep=");
    return excels_hint || is_blank(text) || text.find_first_not_of(",; \t") == std::string_view::npos;
  };
  while (line && !line->too_long && is_passed_over(line->text)) line = lines_.next();
  if (!line) return false;
  line_ = line->number;
  if (separator_ == 0) {
    separator_ = std::ranges::max({',', ';', '\t'}, {}, [&](char one) { return std::ranges::count(line->text, one); });
  }
  cells_.assign(1, "");
  bool quoted = false;
  for (size_t bytes = 0; line && !line->too_long && (bytes += line->text.size()) <= kMaxLineBytes;) {
    const std::string& text = line->text;
    for (size_t at = 0; at < text.size(); ++at) {
      if (quoted && text.compare(at, 2, "\"\"") == 0) {
        cells_.back() += text[at++];
      } else if (text[at] == '"' && (quoted || cells_.back().find_first_not_of(' ') == std::string::npos)) {
        quoted = !quoted;
      } else if (text[at] == separator_ && !quoted) {
        cells_.emplace_back();
      } else {
        cells_.back() += text[at];
      }
    }
    if (!quoted) return true;
    cells_.back() += '\n';
    line = lines_.next();
  }
  throw InputError("{}:{}: {}", printable(path_), line_,
                   line ? fmt::format("the row is over {} MiB; shorten it, or close its quote", kMaxLineBytes >> 20)
                        : "a quote in this row is never closed; close it, and write each quote inside a cell twice");
}

std::string_view CsvReader::operator[](std::string_view column) const {
  const size_t index = std::ranges::find(columns_, column) - columns_.begin();
  return index < std::min(columns_.size(), cells_.size()) ? std::string_view(cells_[index]) : "";
}

std::string csv_cell(std::string_view text) {
  const std::string guard = starts_formula(text) ? "'" : "";
  if (text.find_first_of(",;\t\"\r\n") == std::string_view::npos) return guard + std::string(text);
  std::string cell = '"' + guard;
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace cognate::data
