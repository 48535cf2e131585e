#include "tokenize/codegen/literals.h"

#include <utf8proc.h>

#include <algorithm>
#include <span>
#include <vector>

#include "tokenize/unicode.h"

namespace cognate::tokenize {
namespace {

/// A sequence that stays whole hides behind a number from here on, which is no character.
constexpr char32_t kFirstProtected = 0x110000;

/// In the order in which they are found. The first starts a comment of one line.
std::span<const std::u32string_view> protected_sequences(bool is_python) {
  static const std::vector<std::u32string_view> python{U"#", U"\\n", U"\"\"\"", U"'''"};
  static const std::vector<std::u32string_view> others{U"//", U"/*", U"*/", U"\"\"\"", U"\\n",  U"\\r",
                                                       U";",  U"{",  U"}",  U"\\'",    U"\\\"", U"\\\\"};
  return is_python ? python : others;
}

bool is_between(char32_t letter, utf8proc_category_t first, utf8proc_category_t last) {
  const utf8proc_category_t kind = utf8proc_category(static_cast<int32_t>(letter));
  return kind >= first && kind <= last;
}

bool is_any_letter(char32_t letter) { return is_between(letter, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO); }
bool is_decimal(char32_t letter) { return is_between(letter, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_ND); }
bool is_symbol(char32_t letter) { return is_between(letter, UTF8PROC_CATEGORY_SM, UTF8PROC_CATEGORY_SO); }
/// sacrebleu's list of them loses the backslash.
bool is_mark(char32_t letter) {
  return letter != '\\' && is_between(letter, UTF8PROC_CATEGORY_PC, UTF8PROC_CATEGORY_PO);
}

/// Sets apart a punctuation mark that follows a non-digit or, if `mark_is_first`, that comes before one. A character is
/// in one such pair at most.
std::u32string space_out_marks(const std::u32string& text, bool mark_is_first) {
  std::u32string spaced;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t mark = mark_is_first ? at : at + 1;
    if (at + 1 == text.size() || !is_mark(text[mark]) || is_decimal(text[mark_is_first ? at + 1 : at])) {
      spaced += text[at];
      continue;
    }
    if (!mark_is_first) spaced += text[at];
    spaced += {' ', text[mark], ' '};
    ++at;
    if (mark_is_first) spaced += text[at];
  }
  return spaced;
}

void squeeze_spaces(std::u32string& text) {
  const auto repeats = std::ranges::unique(text, [](char32_t one, char32_t next) { return one == ' ' && next == ' '; });
  text.erase(repeats.begin(), repeats.end());
}

/// sacrebleu's international rule.
std::u32string set_signs_apart(const std::u32string& text) {
  std::u32string spaced;
  for (const char32_t letter : space_out_marks(space_out_marks(text, false), true))
    spaced += is_symbol(letter) ? std::u32string{' ', letter, ' '} : std::u32string{letter};
  squeeze_spaces(spaced);
  if (spaced.ends_with(' ')) spaced.pop_back();
  return spaced.substr(spaced.starts_with(' ') ? 1 : 0);
}

std::string words_of_literal(std::u32string text, bool is_python) {
  const auto spaced = [](std::string_view word) { return U' ' + unicode::decode(word) + U' '; };
  const auto sequences = protected_sequences(is_python);
  const bool is_line_comment = text.starts_with(sequences.front());
  replace_all(text, U" ", spaced(kSpaceInLiteral));
  replace_all(text, U"\n", spaced(kNewLineInLiteral));
  replace_all(text, U"\t", spaced(kTabInLiteral));
  for (char32_t i = 0; i < sequences.size(); ++i)
    replace_all(text, sequences[i], std::u32string{' ', kFirstProtected + i, ' '});
  if (is_line_comment) text += spaced(kEndOfComment);
  squeeze_spaces(text);
  text = set_signs_apart(text);
  for (char32_t i = 0; i < sequences.size(); ++i) replace_all(text, std::u32string{kFirstProtected + i}, sequences[i]);
  // Meant for a prefix, as in L"a". The models have learnt it as it is.
  if (const std::u32string first = text.substr(0, 1); !first.empty() && is_any_letter(first[0]))
    replace_all(text, first + U' ', first);
  return unicode::encode(text);
}

}  // namespace

std::string literal_words(std::string_view literal, bool is_python) {
  return words_of_literal(unicode::decode(literal), is_python);
}

std::string comment_words(std::string_view comment, bool is_python) {
  constexpr size_t kLongestRun = 5;
  std::u32string text;
  for (const char32_t letter : unicode::decode(comment)) {
    const size_t most = letter == ' ' ? 1 : kLongestRun;
    if (letter == '\n' || !text.ends_with(std::u32string(most, letter))) text += letter;
  }
  const auto is_in_word = [](char32_t letter) {
    return letter == '_' || is_any_letter(letter) || is_between(letter, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_NO);
  };
  return std::ranges::count_if(text, is_in_word) < 2 ? "" : words_of_literal(std::move(text), is_python);
}

}  // namespace cognate::tokenize
