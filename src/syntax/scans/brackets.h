#pragma once

#include <string_view>
#include <vector>

#include "syntax/scans/lexer.h"

namespace cognate::syntax {

constexpr int kNoToken = -1;

/// The tokens of a text without its directives, with brackets paired as well as they can be: across the branches of
/// `#if`, and by indentation where one is missing. Every function takes an index out of range, too.
class Tokens {
 public:
  Tokens(std::string_view source, Lexis lexis);

  int size() const { return static_cast<int>(tokens_.size()); }
  std::string_view operator[](int index) const { return holds(index) ? tokens_[index].span.in(source_) : ""; }
  bool is_word(int index) const { return holds(index) && tokens_[index].kind == Lexeme::Kind::kWord; }
  bool is_literal(int index) const { return holds(index) && tokens_[index].kind == Lexeme::Kind::kLiteral; }
  bool starts_line(int index) const { return !holds(index) || tokens_[index].starts_line; }
  uint32_t indent(int index) const { return holds(index) ? tokens_[index].indent : 0; }
  /// From the start of one token to the end of another.
  Span span(int first, int last) const;
  /// The white space, comments and directives before it.
  std::string_view gap(int index) const;

  /// The other bracket of its pair, or kNoToken. The `<` and `>` of type arguments count as brackets.
  int partner(int index) const { return holds(index) ? partners_[index] : kNoToken; }
  bool opens(int index, std::string_view bracket) const { return partner(index) > index && (*this)[index] == bracket; }
  /// The index after the token, or after the pair that it opens.
  int after(int index) const { return std::max(index, partner(index)) + 1; }
  /// The index of the token before, or of the start of the pair that this closes.
  int before(int index) const {
    return partner(index - 1) == kNoToken ? index - 1 : std::min(index - 1, partner(index - 1));
  }

  const std::vector<Span>& comments() const { return comments_; }

 private:
  bool holds(int index) const { return index >= 0 && index < size(); }
  bool pair_brackets(const std::vector<bool>& ignored, bool by_indentation);
  void pair_angles();
  bool may_open_angle(int index) const;

  std::string_view source_;
  Lexis lexis_;
  std::vector<Lexeme> tokens_;
  std::vector<Span> comments_;
  std::vector<int> partners_;
};

}  // namespace cognate::syntax
