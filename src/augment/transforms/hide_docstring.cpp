#include "augment/statements.h"
#include "augment/transforms.h"

namespace cognate::augment {

using namespace syntax;

bool hide_docstring(Draft& draft, Random& /*random*/) {
  const Tree& tree = draft.tree;
  bool changed = false;
  NodeId next_code = kNoNode;  // after the current run of comments
  for (NodeId node = 1; node < tree.size(); ++node) {
    if (tree.is_inside(node, kVerbatim)) continue;
    const bool damaged = tree.has(node, kDamaged);  // which fixes every gap
    if (tree.has(node, kDocstring) && !tree.has(node, kComment)) {
      if (damaged) draft.remove(node);
      changed |= damaged || remove_statement(draft, node);
    }
    if (tree.has(node, kComment) && (!tree.has(node - 1, kComment) || tree.parent(node - 1) != tree.parent(node)))
      next_code = tree.next_code(node);
    if (!tree.has(node, kComment) || tree.has(node, kDirective) || (draft.program.gap(node).fixed && !damaged))
      continue;

    if (tree.text(node).starts_with("/**") || tree.has(node, kDescribes) || tree.has(next_code, kFunction)) {
      draft.remove(node);
      changed = true;
    }
  }
  return changed;
}

}  // namespace cognate::augment
