#include "augment/draft.h"
#include "augment/transforms.h"
#include "syntax/shapes.h"

namespace cognate::augment {
namespace {

using namespace syntax;

/// The literal that the expression equals, or nothing.
std::string folded(const Draft& draft, NodeId node) {
  const Tree& tree = draft.tree;
  if (const int32_t value = draft.program.values.constants[node]; value != Values::kVariable) {
    if (draft.program.values.kinds[node] != Kind::kBoolean) return std::to_string(value);
    return std::string(value != 0 ? draft.forms.truth : draft.forms.falsehood);
  }
  const std::optional<Binary> parts = binary_parts(tree, node);
  if (!parts || tree.type(parts->operation) != "+" || !tree.has(parts->left, kString) ||
      !tree.has(parts->right, kString))
    return {};
  const std::string_view left = tree.text(parts->left);
  const std::string_view right = tree.text(parts->right);
  NodeId around = tree.parent(node);
  while (tree.has(around, kParentheses)) around = tree.parent(around);
  // A string that is a whole statement can be a directive or a docstring.
  if (!is_plain_string(left) || !is_plain_string(right) || tree.has(around, kExpressionStatement)) return {};
  return std::string(left.substr(0, left.size() - 1)).append(right.substr(1, right.size() - 2)) + left.back();
}

}  // namespace

bool fold_constants(Draft& draft, Random& /*random*/) {
  if (draft.tree.language().kind_of == nullptr) return false;
  bool changed = false;
  for (const NodeId node : draft.sites(kBinary | kUnary)) {
    if (draft.is_touched(node)) continue;
    if (std::string literal = folded(draft, node); !literal.empty()) {
      draft.replace(node, std::move(literal));
      draft.discard(node);
      changed = true;
    }
  }
  return changed;
}

}  // namespace cognate::augment
