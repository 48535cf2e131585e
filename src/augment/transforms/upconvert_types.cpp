#include "augment/draft.h"
#include "augment/transforms.h"

namespace cognate::augment {

bool upconvert_types(Draft& draft, Random& /*random*/) {
  const syntax::Tree& tree = draft.tree;
  bool changed = false;
  for (NodeId node = 1; node < tree.size(); ++node) {
    if (tree.first_child(node) != kNoNode || tree.has(node, syntax::kName) || draft.is_touched(node) ||
        !draft.program.is_free(node) || tree.type(node).ends_with("identifier")) {
      continue;
    }
    for (const auto& [narrow, wide] : draft.forms.upconversions) {
      if (tree.text(node) != narrow) continue;
      draft.rewrite(node, std::string(wide));
      changed = true;
    }
  }
  return changed;
}

}  // namespace cognate::augment
