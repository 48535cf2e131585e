#include "augment/statements.h"
#include "augment/transforms.h"

namespace cognate::augment {

using namespace syntax;

bool hide_docstring(Draft& draft, Random& /*random*/) {
  const Tree& tree = draft.tree;
  bool changed = false;
  for (NodeId node = 1; node < tree.size(); ++node) {
    if (tree.is_inside(node, kVerbatim)) continue;
    if (tree.has(node, kDocstring) && !tree.has(node, kComment)) changed |= remove_statement(draft, node);
    if (!tree.has(node, kComment) || tree.has(node, kDirective) || draft.program.gap(node).fixed) continue;

    if (tree.text(node).starts_with("/**") || tree.has(node, kDescribes) || tree.has(tree.next_code(node), kFunction)) {
      draft.remove(node);
      changed = true;
    }
  }
  return changed;
}

}  // namespace cognate::augment
