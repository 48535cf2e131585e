#include "augment/draft.h"
#include "augment/transforms.h"
#include "syntax/shapes.h"

namespace cognate::augment {
namespace {

using namespace syntax;

bool swap_sides(Draft& draft, NodeId node) {
  const Tree& tree = draft.tree;
  const Values& values = draft.program.values;
  const std::optional<Binary> parts = binary_parts(tree, node);
  if (!parts) return false;
  const auto [left, middle, right] = *parts;
  const std::string_view operation = draft.operation(middle);
  if (!tree.language().commutes(operation, values.kinds[left], values.kinds[right]) ||
      precedence_of(tree, left) == precedence_of(tree, node) || !starts_plainly(tree, left) ||
      !starts_plainly(tree, right) || tree.text(left) == tree.text(right)) {
    return false;
  }
  // One side must have the same value whether it is evaluated before the other or after it.
  const auto can_pass = [&](NodeId one, NodeId other) {
    return values.steady[one] && (tree.has(one, kLiteral) || !tree.contains(other, kAssignment));
  };
  if (!can_pass(left, right) && !can_pass(right, left)) return false;
  if (operation[0] == '<' || operation[0] == '>') {
    draft.replace(middle, (operation[0] == '<' ? ">" : "<") + std::string(operation.substr(1)));
  }
  draft.exchange(left, right);
  return true;
}

}  // namespace

bool swap_operands(Draft& draft, Random& random) {
  if (draft.tree.language().commutes == nullptr) return false;
  return draft.change_most(kBinary, random, [&](NodeId node) { return swap_sides(draft, node); });
}

}  // namespace cognate::augment
