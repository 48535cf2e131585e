#include "data/readers/tables/python_list.h"

#include <charconv>

#include "base/text.h"

namespace cognate::data {
namespace {

/// `rest` starts after the backslash.
bool take_escape(std::string_view& rest, bool bytes, std::string& into) {
  constexpr std::string_view kLetters = "abfnrtv\\'\"";
  constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\'\"";
  const size_t digits = rest[0] == 'x' ? 2 : rest[0] == 'u' ? 4 : rest[0] == 'U' ? 8 : 0;
  if (const size_t known = kLetters.find(rest[0]); known != std::string_view::npos) {
    into += kMeanings[known];
  } else if (digits == 0) {
    into += {'\\', rest[0]};
  } else {
    uint32_t point = 0;
    if (rest.size() <= digits) return false;
    if (std::from_chars(&rest[1], &rest[1] + digits, point, 16).ptr != &rest[1] + digits) return false;
    const bool is_character = point <= 0x10ffff && (point < 0xd800 || point > 0xdfff);
    bytes ? into.push_back(static_cast<char>(point)) : append_utf8(into, is_character ? point : 0xfffd);
  }
  rest.remove_prefix(1 + digits);
  return true;
}

std::optional<std::string> take_string(std::string_view& rest) {
  const bool bytes = rest.starts_with('b');
  if (bytes || rest.starts_with('u')) rest.remove_prefix(1);
  if (!rest.starts_with('\'') && !rest.starts_with('"')) return std::nullopt;
  const char quote = rest[0];
  std::string text;
  for (rest.remove_prefix(1); !rest.empty();) {
    const char letter = rest[0];
    rest.remove_prefix(1);
    if (letter == quote) return bytes ? decode_text(text) : text;
    if (letter != '\\') {
      text += letter;
    } else if (rest.empty() || !take_escape(rest, bytes, text)) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::vector<std::string>> parse_python_list(std::string_view text) {
  text = trimmed(text);
  std::vector<std::string> items;
  if (text == "set()") return items;
  if (!(text.starts_with('[') && text.ends_with(']')) && !(text.starts_with('{') && text.ends_with('}'))) {
    return std::nullopt;
  }
  for (text = trimmed(text.substr(1, text.size() - 2)); !text.empty();) {
    auto item = take_string(text);
    text = trimmed(text);
    if (!item) return std::nullopt;
    items.push_back(std::move(*item));
    if (text.starts_with(',')) text = trimmed(text.substr(1));
  }
  return items;
}

}  // namespace cognate::data
