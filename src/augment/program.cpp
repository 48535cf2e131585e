#include "augment/program.h"

#include <utility>

namespace cognate::augment {

Program::Program(syntax::Tree parsed) : tree(std::move(parsed)), bindings(syntax::find_bindings(tree)) {
  first_token.reserve(tree.size());
  syntax::NodeId verbatim = syntax::kNoNode;  // the outermost such node that the walk is in
  for (syntax::NodeId id = 0; id < tree.size(); ++id) {
    const auto& node = tree[id];
    first_token.push_back(tokens.size());
    if (verbatim != syntax::kNoNode && tree[verbatim].after <= id) verbatim = syntax::kNoNode;
    if (verbatim == syntax::kNoNode && tree.has(id, syntax::kVerbatim)) verbatim = id;
    if (tree.has(id, syntax::kName)) names.insert(tree.text(id));
    const bool in_source = node.start >= tree.source_start() && node.end <= tree.source_end();
    if (node.after == id + 1 && node.start < node.end && in_source) {
      tokens.push_back({id, verbatim != syntax::kNoNode && tree[verbatim].start < node.start});
    }
  }
}

}  // namespace cognate::augment
