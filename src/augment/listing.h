#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "syntax/language.h"

namespace cognate::augment {

/// The white space before a token.
struct Gap {
  std::string_view text;
  int indents = -1;          // if not negative, the margin and this many indentations follow the text
  bool fixed = false;        // it has meaning
  bool spaced = false;       // conventional layout has a space here, if it is within a line
  bool starts_line = false;  // conventional layout has a line break here, as before a statement

  bool breaks_line() const { return syntax::has_line_break(text); }
};

struct Token {
  Gap gap;
  std::string_view text;
  syntax::Traits traits = 0;
  int depth = 0;   // how many blocks it is in, where only indentation shows that
  char quote = 0;  // replaces those of a string
};

struct Style {
  std::string_view indent;
  char quote = 0;  // 0 leaves the quotes
  bool spaced = true;
  bool joins_lines = false;
};

/// A program as tokens, of which the last has no text. It refers to the text of its program and its draft.
struct Listing {
  /// Changes all white space that has no meaning. False if the text stays the same.
  bool lay_out(const Style& style);
  std::string render() const;

  const syntax::Language* language;
  std::vector<Token> tokens;
  std::string_view margin;
  std::string_view indent;
};

/// Whether two tokens could read as other tokens without a space between them: `a in`, `+ +`, `1 .x`, `/a/ in`.
bool would_merge(std::string_view left, std::string_view right);
bool is_operator_part(char letter);
bool is_line_comment(const Token& token);

}  // namespace cognate::augment
