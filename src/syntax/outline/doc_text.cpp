#include "syntax/outline/doc_text.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "base/text.h"

namespace cognate::syntax {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    lines.push_back(text.substr(start, end - start));
  }
  return lines;
}

/// Joins the lines without the margin that they share. The first `unaligned` ones have a margin of their own.
std::string join_without_margin(const std::vector<std::string_view>& lines, size_t unaligned) {
  size_t margin = kNowhere;
  for (size_t i = unaligned; i < lines.size(); ++i) {
    if (!is_blank(lines[i])) margin = std::min(margin, lines[i].find_first_not_of(" \t"));
  }
  std::string text;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = lines[i].substr(0, lines[i].find_last_not_of(" \t\r") + 1);
    text.append(i < unaligned ? trimmed(line) : line.substr(std::min(margin, line.size()))) += '\n';
  }
  return std::string(trimmed(text));
}

std::string_view after_any(std::string_view text, std::string_view letters) {
  return text.substr(std::min(text.find_first_not_of(letters), text.size()));
}

/// Whether it speaks to a tool and not to a reader.
bool is_for_tools(std::string_view comment) {
  static const auto marks = split_list("#! #region #endregion #pragma #nullable #line");
  const auto is_marked = [&](std::string_view mark) { return comment.starts_with(mark); };
  if (std::ranges::any_of(marks, is_marked) || comment.starts_with("//export ")) return true;
  const std::string_view text = after_any(comment, "/*# ");
  static const auto starts = split_list(
      "go: nolint NOLINT eslint- @ts- prettier-ignore biome-ignore istanbul clang-format noqa pylint: fmt: rubocop: "
      "frozen_string_literal: phpcs: @flow @__ __PURE__ __NO_SIDE_EFFECTS__ -*-");
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

void add_block_lines(std::string_view comment, std::vector<std::string_view>& lines) {
  if (comment.starts_with("=begin")) {
    const std::vector<std::string_view> all = split_lines(comment);
    if (all.size() > 2) lines.insert(lines.end(), all.begin() + 1, all.end() - 1);
    return;
  }
  comment.remove_prefix(2);
  if (comment.ends_with("*/")) comment.remove_suffix(2);
  comment = after_any(comment.substr(0, comment.find_last_not_of('*') + 1), "*!");
  for (const std::string_view line : split_lines(comment)) {
    const std::string_view rest = after_any(line, " \t");
    lines.push_back(rest.starts_with('*') && line.data() != comment.data() ? after_any(rest, "*") : line);
  }
}

int line_breaks_between(std::string_view text, uint32_t start, uint32_t end) {
  constexpr int kApartFromIt = 100;
  const std::string_view gap = text.substr(start, end - start);
  return is_blank(gap) ? static_cast<int>(std::ranges::count(gap, '\n')) : kApartFromIt;
}

/// Appends the character of the escape that starts `rest`, after its backslash, and returns its length; or 0.
size_t append_escape(std::string_view rest, std::string& text) {
  constexpr std::string_view kLetters = "abfnrtv\\'\"";
  constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\'\"";
  if (rest[0] == '\n') return 1;
  if (const size_t found = kLetters.find(rest[0]); found != kNowhere) {
    text += kMeanings[found];
    return 1;
  }
  const size_t wanted = rest[0] == 'x' ? 2 : rest[0] == 'u' ? 4 : rest[0] == 'U' ? 8 : 0;
  const std::string_view digits = wanted == 0 ? rest.substr(0, 3) : rest.substr(1, wanted);
  uint32_t point = 0;
  const size_t read = std::from_chars(digits.begin(), digits.end(), point, wanted == 0 ? 8 : 16).ptr - digits.begin();
  if (read == 0 || read < wanted || point > 0x10ffff || (point >= 0xd800 && point < 0xe000)) return 0;
  append_utf8(text, point);
  return read + (wanted == 0 ? 0 : 1);
}

/// The prose of C#'s XML comments. A tag without content leaves what it refers to, as `<see cref="A"/>` leaves A.
std::string without_xml(std::string_view doc) {
  std::string prose;
  for (size_t open = doc.find('<'); open != kNowhere && doc.find('>', open) != kNowhere; open = doc.find('<')) {
    const std::string_view tag = doc.substr(open, doc.find('>', open) + 1 - open);
    prose += doc.substr(0, open);
    const std::string_view value = tag.substr(std::min(tag.find('"'), tag.size() - 1) + 1);
    if (tag.ends_with("/>")) prose += value.substr(0, value.find('"'));
    doc.remove_prefix(open + tag.size());
  }
  prose += doc;
  std::string text;
  for (const std::string_view line : split_lines(prose)) {
    if (!is_blank(line)) text.append(text.empty() ? "" : "\n").append(trimmed(line));
  }
  for (const auto& [entity, letter] : {std::pair{"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&amp;", "&"}}) {
    for (size_t at = text.find(entity); at != kNowhere; at = text.find(entity, at + 1)) {
      text.replace(at, std::string_view(entity).size(), letter);
    }
  }
  return text;
}

}  // namespace

bool is_block_comment(std::string_view comment) { return comment.starts_with("/*") || comment.starts_with("=begin"); }

bool is_first_on_line(std::string_view text, size_t offset) {
  const size_t before = text.substr(0, offset).find_last_not_of(" \t");
  return before == kNowhere || text[before] == '\n';
}

std::string comment_text(std::string_view text, std::span<const Span> comments) {
  std::vector<std::string_view> lines;
  for (const Span& span : comments) {
    const std::string_view comment = span.in(text);
    if (is_for_tools(comment)) continue;
    if (is_block_comment(comment)) {
      add_block_lines(comment, lines);
    } else {
      lines.push_back(after_any(comment, comment.starts_with('#') ? "#" : "/!"));
    }
  }
  constexpr size_t kShortestRule = 4;
  std::erase_if(lines, [](std::string_view line) {
    return trimmed(line).size() >= kShortestRule && trimmed(line).find_first_not_of("-=*/#~_") == kNowhere;
  });
  std::string doc =
      join_without_margin(lines, !comments.empty() && comments.front().in(text).starts_with("/*") ? 1 : 0);
  return doc.starts_with("<summary") || doc.starts_with("<inheritdoc") ? without_xml(doc) : doc;
}

std::string unescaped(std::string_view text) {
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t length = text[at] == '\\' && at + 1 < text.size() ? append_escape(text.substr(at + 1), result) : 0;
    if (length == 0) result += text[at];
    at += length;
  }
  return result;
}

std::string docstring_text(std::string_view literal) {
  std::string value;
  // It may be several strings, in parentheses.
  for (size_t open = literal.find_first_of("\"'"); open != kNowhere; open = literal.find_first_of("\"'")) {
    const bool raw = open > 0 && (literal[open - 1] | 0x20) == 'r';
    literal.remove_prefix(open);
    const std::string_view quotes = literal.substr(0, is_any(literal.substr(0, 3), {R"(""")", "'''"}) ? 3 : 1);
    size_t end = quotes.size();
    while (end < literal.size() && !literal.substr(end).starts_with(quotes)) end += literal[end] == '\\' ? 2 : 1;
    const std::string_view content = literal.substr(quotes.size(), end - quotes.size());
    value += raw ? std::string(content) : unescaped(content);
    literal.remove_prefix(std::min(literal.size(), end + quotes.size()));
  }
  return join_without_margin(split_lines(value), 1);
}

std::span<const Span> comments_before(std::string_view text, std::span<const Span> comments, uint32_t offset) {
  const size_t end = std::ranges::upper_bound(comments, offset, {}, &Span::end) - comments.begin();
  size_t first = end;
  for (; first > 0; offset = comments[--first].start) {
    const Span& span = comments[first - 1];
    const std::string_view comment = span.in(text);
    const int breaks = line_breaks_between(text, span.end, offset);
    // A blank line may follow a doc comment, but what opens a file is more likely its licence.
    const bool is_doc = comment.starts_with("/**") && !comment.starts_with("/***");
    if (breaks > (is_doc && first == end && span.start > 0 ? 2 : 1)) break;
    if (breaks > 0 && !is_doc && !is_first_on_line(text, span.start)) break;  // it is about the code before it
    if (is_doc) return comments.subspan(first - 1, end - first + 1);
  }
  return comments.subspan(first, end - first);
}

}  // namespace cognate::syntax
