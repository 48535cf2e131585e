#include "augment/draft.h"
#include "augment/transforms.h"

namespace cognate::augment {

bool remove_comments(Draft& draft, Random& /*random*/) {
  const syntax::Tree& tree = draft.tree;
  bool changed = false;
  for (NodeId node = 1; node < tree.size(); ++node) {
    if (!tree.has(node, syntax::kComment) || tree.has(node, syntax::kDirective | syntax::kDocstring) ||
        draft.is_removed(node) || tree.is_inside(node, syntax::kVerbatim) || draft.program.gap(node).fixed) {
      continue;
    }
    draft.remove(node);
    changed = true;
  }
  return changed;
}

}  // namespace cognate::augment
