#include "syntax/languages/marks.h"

#include "syntax/shapes.h"

namespace cognate::syntax {

bool is_plain_name(std::string_view name) {
  return !name.empty() && name[0] >= 'a' && name[0] <= 'z' &&
         std::ranges::all_of(name, [](char letter) { return (letter & 0x80) == 0 && is_word_part(letter); });
}

std::string_view gap_before(const Tree& tree, NodeId node) {
  NodeId before = node - 1;
  while (before > 0 && (tree[before].after > node || tree[before].start == tree[before].end)) --before;
  const uint32_t start = before > 0 ? std::min(tree[before].end, tree[node].start) : 0;
  return tree.text().substr(start, tree[node].start - start);
}

void doubt_names(Tree& tree, const NameSet& names) {
  if (names.empty()) return;
  for (NodeId node = 1; node < tree.size(); ++node) {
    if (tree.has(node, kName) && names.contains(tree.text(node))) tree.mark(node, kUncertain);
  }
}

void keep_gap_after(Tree& tree, NodeId node) {
  const NodeId next = next_token(tree, node);
  if (next == kNoNode) return;
  tree.mark(next, kKeepsGap);
  // If only comments set the two apart, those must stay.
  if (!gap_before(tree, next).empty()) return;
  for (NodeId between = tree[node].after; between < next; ++between) tree.mark(between, kKeepsGap);
}

void extend_namespace(Tree& tree, NodeId declaration) {
  NodeId last = declaration;
  for (NodeId next = tree.next_code(last); next != kNoNode && tree.type(next) != tree.type(declaration);
       next = tree.next_code(next)) {
    last = next;
  }
  if (last != declaration) tree.extend(declaration, last);
}

}  // namespace cognate::syntax
