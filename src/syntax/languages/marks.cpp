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

void mark_descriptions(Tree& tree, std::initializer_list<std::string_view> marks) {
  std::vector<NodeId> waiting;
  for (NodeId node = 1; node < tree.size(); node = tree.has(node, kDecorator) ? tree[node].after : node + 1) {
    if (tree.has(node, kComment)) {
      waiting.push_back(node);
      const auto is_marked = [&](std::string_view mark) { return tree.text(node).starts_with(mark); };
      if (std::ranges::any_of(marks, is_marked)) tree.mark(node, kDescribes);
    } else if (tree.has(node, kFunction)) {
      for (const NodeId comment : waiting) tree.mark(comment, kDescribes);
      waiting.clear();
    } else if (tree.first_child(node) == kNoNode) {
      waiting.clear();
    }
  }
}

}  // namespace cognate::syntax
