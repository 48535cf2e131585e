#include "data/readers/source/source_pieces.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "syntax/functions.h"

namespace cognate::data {
namespace {

constexpr int kShortPiece = 8;
constexpr int kLongPiece = 30;
constexpr int kLongestPiece = 60;

/// Cuts at a blank line: after kShortPiece lines if what follows is indented no further than the piece began, and
/// after kLongPiece lines in any case.
std::vector<syntax::Function> find_pieces(std::string_view text) {
  std::vector<syntax::Function> pieces;
  size_t piece_start = 0;
  size_t piece_indent = 0;
  int piece_lines = kLongestPiece;
  bool after_blank = false;
  int number = 1;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1, ++number) {
    end = std::min(text.find('\n', start), text.size());
    const std::string_view line = text.substr(start, end - start);
    const bool follows_blank = std::exchange(after_blank, is_blank(line));
    if (after_blank) continue;
    const size_t indent = line.find_first_not_of(" \t");
    if (piece_lines >= (!follows_blank ? kLongestPiece : indent <= piece_indent ? kShortPiece : kLongPiece)) {
      pieces.push_back({"", "", number});
      piece_start = start;
      piece_indent = indent;
      piece_lines = 0;
    }
    pieces.back().code = text.substr(piece_start, end - piece_start);
    ++piece_lines;
  }
  return pieces;
}

}  // namespace

Record record_of_code(std::string_view code, std::string_view name, int64_t line, std::string_view language) {
  Record record;
  record.line = line;
  record.fields["code"] = {std::string(code)};
  if (!language.empty()) record.fields["language"] = {std::string(language)};
  if (!name.empty()) record.fields["name"] = {std::string(name)};
  return record;
}

Items cut_into_pieces(std::string_view source, std::string_view language) {
  Items items;
  for (const auto& [code, name, line] : find_pieces(source))
    items.emplace_back(record_of_code(code, name, line, language));
  return items;
}

}  // namespace cognate::data
