#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cognate::tokenize {

/// The tokens of some code, from CodeGen's words: each string and comment is whole again, with its white space. A
/// comment of one line keeps no line break.
std::vector<std::string> join_words(std::string_view words, bool is_python);

}  // namespace cognate::tokenize
