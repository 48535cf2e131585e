#include "syntax/functions.h"

#include <algorithm>

namespace cognate::syntax {

std::vector<Function> extract_functions(const Tree& tree) {
  std::vector<Function> functions;
  std::vector<NodeId> open;
  int line = 1;
  uint32_t counted = 0;
  for (NodeId node = 0; node < tree.size(); ++node) {
    if (!tree.has(node, kFunction)) continue;
    while (!open.empty() && tree[open.back()].after <= node) open.pop_back();
    open.push_back(node);
    if (open.size() > kMaxFunctionNesting) continue;
    const std::string_view code = tree.text(node);
    const NodeId name = tree.language().function_name(tree, node);
    if (open.size() > 1 && name == kNoNode && code.find('\n') == std::string_view::npos) continue;
    line += static_cast<int>(std::ranges::count(tree.text().substr(counted, tree[node].start - counted), '\n'));
    counted = tree[node].start;
    functions.push_back({code, tree.text(name), line});
  }
  return functions;
}

std::variant<Tree, ParseFailure> parse_for_functions(std::string_view source, const Language& language) {
  auto whole = Tree::parse_file(source, language);
  if (std::holds_alternative<Tree>(whole) || std::get<ParseFailure>(whole).past_limit || !language.has_macros)
    return whole;
  auto damaged = Tree::parse_damaged(source, language);
  const auto* tree = std::get_if<Tree>(&damaged);
  return tree != nullptr && tree->contains(0, kFunction) ? std::move(damaged) : std::move(whole);
}

NodeId sole_function(const Tree& tree) {
  int parts = 0;
  for (const NodeId part : tree.children(0)) {
    parts += static_cast<int>(tree[part].named && !tree.has(part, kDecorator) && tree.type(part) != "php_tag");
  }
  if (parts != 1) return kNoNode;
  NodeId function = 0;
  while (function < tree.size() && !tree.has(function, kFunction)) ++function;
  if (function == tree.size()) return kNoNode;
  // A wrapper is the only class that may stand around it.
  const NodeId members = tree.enclosing(function, kMembers);
  if (members != kNoNode && tree[members].start >= tree.source_start()) return kNoNode;
  for (NodeId node = tree[function].after; node < tree.size(); ++node) {
    if (tree[node].start < tree.source_end() && tree.type(node) != ";" && !tree.has(node, kComment)) return kNoNode;
  }
  return function;
}

}  // namespace cognate::syntax
