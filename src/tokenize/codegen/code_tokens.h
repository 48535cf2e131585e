#pragma once

// Code as CodeGen cuts it before BPE. A string or a comment is one token, whose words are parted by spaces.

#include <string>
#include <string_view>
#include <vector>

namespace cognate::tokenize {

constexpr std::string_view kNewLine = "NEW_LINE";
constexpr std::string_view kIndent = "INDENT";
constexpr std::string_view kDedent = "DEDENT";

/// Python, Java and C++ are cut as CodeGen cuts them, and other languages with a grammar as Java is. Anything else, and
/// code that cannot be parsed at all, is cut into words and signs.
std::vector<std::string> code_tokens(std::string_view code, std::string_view language, bool keep_comments);
/// What stands between their spaces.
std::vector<std::string> words_of_tokens(const std::vector<std::string>& tokens);

/// The first language that `text` parses in, which is Python, Java or C++ if it can be; empty for none.
std::string_view guess_language(std::string_view text);

/// Code that a person can read, from such words. With no language, they stay as they are.
std::string lay_out_code(std::string_view words, std::string_view language);

// The parts of `code_tokens`.
std::vector<std::string> python_tokens(std::string_view code, bool keep_comments);

}  // namespace cognate::tokenize
