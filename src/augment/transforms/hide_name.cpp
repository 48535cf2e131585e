#include "augment/draft.h"
#include "augment/transforms.h"
#include "syntax/functions.h"

namespace cognate::augment {
namespace {

using namespace syntax;

/// Go's receiver, or the class in C++'s `A::f`.
std::string_view qualifier(const Tree& tree, NodeId name) {
  const NodeId receiver = tree.only_child(tree.child(tree.parent(name), "receiver"));
  return tree.text(receiver != kNoNode ? tree.child(receiver, "name") : tree.child(tree.parent(name), "scope"));
}

/// Whether a token that is spelt like the function's name stands for the function, as far as can be told.
bool means_function(const Draft& draft, NodeId token, NodeId name, NodeId before) {
  const Tree& tree = draft.tree;
  const Binding* variable = draft.program.scopes.binding(token);
  if (variable != nullptr) return variable->scope == 0 || variable == draft.program.scopes.binding(name);
  const std::string_view next = token + 1 == tree.size() ? "" : tree.text(tree.first_leaf(token + 1));
  if (!is_any(tree.text(before), {".", "->", "::", "?."})) return is_any(next, {"(", "<", "["});
  // In a static language, a field may share a method's name.
  if (next != "(" && tree.language().is_static) return false;
  const std::string_view owner = tree.text(before - 1);
  return is_any(owner, {"this", "self", "cls"}) || owner == qualifier(tree, name);
}

bool hide_own_name(Draft& draft, Random& random) {
  const Tree& tree = draft.tree;
  const NodeId function = sole_function(tree);
  if (function == kNoNode) return false;
  const NodeId name = tree.language().function_name(tree, function);
  if (name == kNoNode) {
    // Without this, having no name would itself be a clue.
    const bool bare =
        tree.parent(tree.parent(function)) == 0 && tree[tree.parent(function)].after == tree[function].after;
    if (draft.forms.named_function.empty() || !bare || tree.parent(function) + 1 != function || random.chance(0.5))
      return false;
    draft.rewrite(function, draft.fill(draft.forms.named_function, random));
    return true;
  }
  const std::string_view old = tree.text(name);
  if (!std::ranges::all_of(old, is_word_part) || is_any(old, {"main", "constructor"}) || old.starts_with("__"))
    return false;
  const std::string fresh = draft.borrowed_name(random);
  for (NodeId node = 1, before = kNoNode; node < tree.size(); ++node) {
    if (tree.first_child(node) != kNoNode) continue;
    if (node == name || (tree.text(node) == old && means_function(draft, node, name, before))) {
      const NameUse* use = draft.program.scopes.use(node);
      draft.replace(node, use != nullptr && use->shorthand ? std::string(old) + ": " + fresh : fresh);
    }
    before = node;
  }
  return true;
}

}  // namespace

bool hide_name(Draft& draft, Random& random) {
  const std::vector<size_t> inner = draft.variables(Exposure::kFunctionName);
  for (const size_t binding : inner) draft.rename(binding, draft.borrowed_name(random));
  return hide_own_name(draft, random) || !inner.empty();
}

}  // namespace cognate::augment
