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

}  // namespace cognate::syntax
