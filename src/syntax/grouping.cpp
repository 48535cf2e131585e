#include "syntax/grouping.h"

#include <algorithm>
#include <vector>

namespace cognate::syntax {
namespace {

/// The loosest operator of an expression that no brackets enclose.
enum class Looseness : uint8_t { kNone, kPrefix, kPower, kInfix, kLogical };

Looseness own_looseness(const Tree& tree, NodeId node) {
  if (tree.has(node, kUnary)) return Looseness::kPrefix;
  if (tree.has(node, kConditional)) return Looseness::kLogical;
  if (tree.has(node, kAssignment))
    return tree.type(node) == "update_expression" ? Looseness::kNone : Looseness::kLogical;
  if (!tree.has(node, kBinary)) return Looseness::kNone;
  const std::string_view operation = tree.type(tree.next_code(node + 1));
  if (operation == "**") return Looseness::kPower;
  return is_any(operation, {"and", "or"}) ? Looseness::kLogical : Looseness::kInfix;
}

/// The loosest that may stand bare in a kTight or a kUnary.
Looseness allowed_in(const Tree& tree, NodeId node) {
  if (!tree.has(node, kUnary)) return Looseness::kNone;
  return tree.type(node + 1) == "not" ? Looseness::kInfix : Looseness::kPower;
}

}  // namespace

void doubt_wrong_grouping(Tree& tree) {
  if (!tree.contains(0, kTight | kUnary)) return;
  std::vector<Looseness> loosest(tree.size(), Looseness::kNone);
  for (NodeId node = tree.size() - 1; node > 0; --node) {
    if (tree.first_child(node) == kNoNode) continue;
    Looseness bare = Looseness::kNone;
    int brackets = 0;
    for (const NodeId child : tree.children(node)) {
      if (!tree[child].named && is_any(tree.type(child), {"(", "[", "{", "${"})) ++brackets;
      if (!tree[child].named && is_any(tree.type(child), {")", "]", "}"})) --brackets;
      if (brackets == 0) bare = std::max(bare, loosest[child]);
    }
    loosest[node] = std::max(bare, own_looseness(tree, node));
    if (bare > allowed_in(tree, node)) tree.unmark(node, kTight | kUnary);
  }
}

}  // namespace cognate::syntax
