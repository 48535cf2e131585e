#pragma once

#include <string_view>
#include <vector>

#include "syntax/tree.h"

namespace cognate::syntax {

/// One variable and every place that names it.
struct Binding {
  struct Occurrence {
    NodeId node;
    bool shorthand;
  };

  std::string_view name;
  NodeId scope;
  std::vector<Occurrence> occurrences;  // in source order
  /// Giving all occurrences one name that the program does not use leaves its behaviour the same.
  bool renamable = true;
};

/// Resolves each name of a tree to the variable that it means. Names that the program does not declare have no
/// binding. Top-level variables are not renamable, since other code may use them, except for the name of a function
/// that is the whole program. The result refers to the tree's text.
std::vector<Binding> find_bindings(const Tree& tree);

}  // namespace cognate::syntax
