#pragma once

#include <string_view>
#include <vector>

#include "syntax/tree.h"

namespace cognate::syntax {

/// One variable and every place that names it.
struct Binding {
  struct Occurrence {
    NodeId node;
    NameUse use;
  };

  std::string_view name;
  NodeId scope;
  NodeId visible_from;
  Exposure exposure = Exposure::kPrivate;
  std::vector<Occurrence> occurrences;  // in source order
};

/// Each name of a tree, resolved to the variable that it means. Names that the program does not declare have none.
/// Top-level variables are kFixed, since other code may use them. It refers to the tree's text.
struct Scopes {
  explicit Scopes(const Tree& tree);

  /// Null if the node names no variable.
  const Binding* binding(NodeId node) const;
  const NameUse* use(NodeId node) const;

  struct Place {
    int binding = -1;
    int occurrence = -1;
  };
  std::vector<Binding> bindings;
  std::vector<Place> places;  // by node
};

}  // namespace cognate::syntax
