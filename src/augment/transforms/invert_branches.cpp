#include "augment/statements.h"
#include "augment/transforms.h"
#include "syntax/shapes.h"

namespace cognate::augment {
namespace {

using namespace syntax;

/// The comparison that holds exactly when this one does not, or nothing.
std::string_view opposite(const Draft& draft, const Binary& parts) {
  const std::string_view operation = draft.operation(parts.operation);
  for (const auto& [one, other] : draft.forms.opposites) {
    if (operation == one || operation == other) return operation == one ? other : one;
  }
  // NaN makes every one of these false, and a class may define each as it likes.
  const std::vector<Kind>& kinds = draft.program.values.kinds;
  if (kinds[parts.left] != Kind::kInteger || kinds[parts.right] != Kind::kInteger) return {};
  using Pair = std::pair<std::string_view, std::string_view>;
  for (const auto& [one, other] : {Pair{"<", ">="}, Pair{">", "<="}, Pair{"==", "!="}}) {
    if (operation == one || operation == other) return operation == one ? other : one;
  }
  return {};
}

void negate(Draft& draft, NodeId condition) {
  const Tree& tree = draft.tree;
  const std::string negation(draft.forms.negation);
  const std::optional<Binary> parts = binary_parts(tree, condition);
  if (const std::string_view flipped = parts ? opposite(draft, *parts) : ""; !flipped.empty()) {
    draft.replace(parts->operation, std::string(flipped));
  } else if (tree.has(condition, kUnary) && is_any(tree.type(condition + 1), {"!", "not"}) &&
             is_operand(tree, tree.only_child(condition))) {
    draft.rewrite(condition, "$0", {tree.only_child(condition)});
  } else {
    // A negation that is a word binds more loosely than a comparison.
    const bool loose = negation.ends_with(' ') && parts && is_comparison(tree.type(parts->operation));
    draft.rewrite(condition, negation + (loose || is_operand(tree, condition) ? "$." : "($.)"));
  }
}

bool invert(Draft& draft, NodeId node) {
  const Tree& tree = draft.tree;
  const std::optional<Branches> parts = branch_parts(tree, node);
  if (!parts || parts->alternative == kNoNode) return false;
  const auto [written, consequence, alternative] = *parts;
  const NodeId condition = unwrap(tree, written);
  if (draft.is_touched(condition) || draft.is_touched(written)) return false;
  if (tree.has(node, kConditional)) {
    // `in` may stand bare in the middle part only, within the head of a JavaScript loop.
    const auto is_movable = [&](NodeId part) { return fits_conditional(tree, part); };
    if (tree.language().precedence.empty() || !is_movable(written) || !is_movable(consequence) ||
        !is_movable(alternative) ||
        (tree.is_inside(node, kFor) && tree.text(consequence).find("in") != std::string_view::npos) ||
        tree.has(tree.parent(node), kUnary | kBinary | kCast)) {
      return false;
    }
  } else if (tree.language().line_breaks == LineBreaks::kIndent) {
    if (!draft.program.stands_in_list(*tree.children(consequence)) ||
        !draft.program.stands_in_list(*tree.children(alternative))) {
      return false;
    }
  } else {
    if (tree.has(consequence, kHoisted) || tree.has(alternative, kHoisted)) return false;
    add_braces(draft, alternative);  // or it could take the `else` for itself
  }
  negate(draft, condition);
  draft.exchange(consequence, alternative);
  draft.claim(node);
  return true;
}

}  // namespace

bool invert_branches(Draft& draft, Random& random) {
  return draft.change_most(kIf | kConditional, random, [&](NodeId node) { return invert(draft, node); });
}

}  // namespace cognate::augment
