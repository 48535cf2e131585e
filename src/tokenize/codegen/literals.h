#pragma once

#include <string>
#include <string_view>

namespace cognate::tokenize {

// What stands for white space in a string or a comment, and what ends a comment of one line.
constexpr std::string_view kSpaceInLiteral = "\u2581";
constexpr std::string_view kNewLineInLiteral = "STRNEWLINE";
constexpr std::string_view kTabInLiteral = "TABSYMBOL";
constexpr std::string_view kEndOfComment = "ENDCOM";

/// A string as CodeGen's words, with single spaces between them.
std::string literal_words(std::string_view literal, bool is_python);
/// The same for a comment or a docstring. One that says next to nothing gives none.
std::string comment_words(std::string_view comment, bool is_python);

/// Replaces from the left, and never in what it has put in.
template <typename Letter>
void replace_all(std::basic_string<Letter>& text, std::type_identity_t<std::basic_string_view<Letter>> from,
                 std::type_identity_t<std::basic_string_view<Letter>> to) {
  std::basic_string<Letter> replaced;
  size_t done = 0;
  for (size_t at = text.find(from); at != text.npos; at = text.find(from, done)) {
    replaced.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  text = replaced.append(text, done);
}

}  // namespace cognate::tokenize
