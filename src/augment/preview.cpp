#include "augment/preview.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace cognate::augment {
namespace {

/// Lines of exactly `width` characters that are safe on a terminal.
std::vector<std::string> to_column(std::string_view text, size_t width) {
  constexpr size_t kMostLines = 40;
  std::vector<std::string> lines(1);
  size_t used = 0;
  const auto end_line = [&] {
    lines.back().append(width - used, ' ');
    used = 0;
  };
  for (size_t size = 0; !text.empty(); text.remove_prefix(size)) {
    size = std::max<size_t>(utf8_character_length(text), 1);
    if (text[0] == '\r') continue;
    if (text[0] == '\n' || used + 2 > width) {
      end_line();
      lines.emplace_back();
      if (lines.size() > kMostLines) {
        lines.back() = "...";
        used = 3;
        break;
      }
      if (text[0] == '\n') continue;
    }
    const std::string_view letter = text.substr(0, size);
    lines.back() += letter == "\t" ? "  " : printable(letter) == letter ? letter : "?";
    used += letter == "\t" ? 2 : 1;
  }
  end_line();
  return lines;
}

}  // namespace

std::string side_by_side(std::string_view left, std::string_view right, int width) {
  const size_t column = std::max(width - 3, 20) / 2;
  std::vector<std::string> lefts = to_column(left, column);
  std::vector<std::string> rights = to_column(right, column);
  const size_t lines = std::max(lefts.size(), rights.size());
  lefts.resize(lines, std::string(column, ' '));
  rights.resize(lines);
  std::string text;
  for (size_t i = 0; i < lines; ++i) {
    text += lefts[i] + " | " + rights[i];
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

}  // namespace cognate::augment
