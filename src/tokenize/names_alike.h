#pragma once

// Code without what its author was free to choose: comments, layout and the names of variables. It needs no grammar, so
// it takes any language, and any fragment. Stored models depend on these rules, which must therefore never change.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cognate::tokenize {

/// What `Tokenizer::normalization` calls it.
constexpr std::string_view kNamesAlike = "names_alike";
/// A SentencePiece model with this control piece makes names alike.
constexpr const char* kNamesAlikePiece = "<names_alike>";

/// In any language.
bool is_keyword(std::string_view word);

/// Each becomes a space. They are `//`, `/* */`, `""" """`, and `#` unless a letter follows, as in `#include`.
std::string without_comments(std::string_view code);

/// The literals, words and single signs of code without comments. A word is `v` unless it is a keyword, a member or
/// called. The parts refer to `code`.
std::vector<std::string_view> alike_tokens(std::string_view code);

/// Both of those, joined without any white space.
std::string make_names_alike(std::string_view code);

/// The same as pairs of a regular expression for Oniguruma and its replacement, for a tokenizer.json.
std::vector<std::pair<std::string, std::string>> names_alike_replacements();

}  // namespace cognate::tokenize
