#include "augment/statements.h"
#include "augment/transforms.h"
#include "syntax/shapes.h"

namespace cognate::augment {

using namespace syntax;

bool beautify(Draft& draft, Random& /*random*/) {
  if (!draft.forms.optional_braces) return false;
  const Tree& tree = draft.tree;
  bool changed = false;
  const auto enclose = [&](NodeId body) {
    if (body == kNoNode || tree.has(body, kBlock | kHoisted) || draft.is_touched(body)) return;
    add_braces(draft, body);
    changed = true;
  };
  for (const NodeId node : draft.sites(kIf | kLoop)) {
    if (tree.has(node, kLoop)) enclose(tree.child(node, "body"));
    if (const auto parts = tree.has(node, kIf) ? branch_parts(tree, node) : std::nullopt) {
      enclose(parts->consequence);
      if (!tree.has(parts->alternative, kIf)) enclose(parts->alternative);
    }
  }
  return changed;
}

bool beautify_layout(Listing& listing, Random& /*random*/) {
  return listing.lay_out({.indent = listing.language->forms.indent});
}

}  // namespace cognate::augment
