#pragma once

// Tokens without a grammar. It takes any text, in linear time.

#include <cstdint>
#include <string_view>
#include <vector>

#include "syntax/outline/sketch.h"

namespace cognate::syntax {

struct Lexeme {
  enum class Kind : uint8_t { kWord, kLiteral, kSymbol, kDirective };

  Span span;
  Kind kind = Kind::kSymbol;
  bool starts_line = false;  // and the line before does not end in a backslash
  uint32_t indent = 0;       // of its line
};

struct Lexed {
  std::vector<Lexeme> tokens;
  std::vector<Span> comments;
};

/// A symbol is one character, or `::`, `->` or `=>`. A quote that nothing closes is a symbol too. A preprocessor's line
/// is one kDirective, and a line of IPython is one kLiteral.
Lexed lex(std::string_view text, Lexis lexis);

}  // namespace cognate::syntax
