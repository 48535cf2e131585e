#pragma once

// What several transforms need to know about statements, and to do with them.

#include <optional>
#include <string>
#include <vector>

#include "augment/draft.h"

namespace cognate::augment {

/// A statement that does nothing but declare one local variable, perhaps with a value.
struct Definition {
  const syntax::Binding* variable;
  NodeId name;
  NodeId value;  // may be kNoNode
};

std::optional<Definition> as_definition(const Program& program, NodeId statement);
/// Those of a block, or else the statement itself.
std::vector<NodeId> statements_of(const syntax::Tree& tree, NodeId body);
/// Takes a statement out, and leaves an empty one where one is needed. False if it cannot.
bool remove_statement(Draft& draft, NodeId statement);
/// Gives braces to a statement that is no block.
void add_braces(Draft& draft, NodeId statement);
/// Adds the node to the parts of a pattern, and returns its place in that: `$0`, or `($0)` unless `bare`.
std::string add_part(std::vector<NodeId>& parts, NodeId node, bool bare = true);
/// Whether the expression can be a part of a conditional one without parentheses.
bool fits_conditional(const syntax::Tree& tree, NodeId node);

}  // namespace cognate::augment
