#pragma once

#include <string_view>
#include <vector>

#include "syntax/tree.h"

namespace cognate::syntax {

constexpr int kMaxFunctionNesting = 16;

struct Function {
  std::string_view code;
  std::string_view name;  // may be empty
  int line;
};

/// The functions and methods of a tree in source order, nested ones too. Left out are those nested more than
/// kMaxFunctionNesting deep, and nameless one-line callbacks inside another function. Refers to the tree's text.
std::vector<Function> extract_functions(const Tree& tree);

/// Parses a file for `extract_functions`. If macros keep it from parsing, the tree has the functions that are sound.
std::variant<Tree, ParseFailure> parse_for_functions(std::string_view source, const Language& language);

/// The function that is all the code of a tree, perhaps with a declaration or decorators around it; or kNoNode.
NodeId sole_function(const Tree& tree);

}  // namespace cognate::syntax
