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
    functions.push_back({code, name == kNoNode ? "" : tree.text(name), line});
  }
  return functions;
}

}  // namespace cognate::syntax
