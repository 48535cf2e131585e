#include "syntax/scopes.h"

#include <map>
#include <set>
#include <utility>

namespace cognate::syntax {
namespace {

class Resolver {
 public:
  explicit Resolver(const Tree& tree) : tree_(tree), scope_around_(tree.size(), kNoNode) {}

  std::vector<Binding> run() && {
    // Every declaration is collected before any name is resolved, which is what hoisting needs.
    for (NodeId node = 1; node < tree_.size(); ++node) visit(node);
    for (const Name& name : names_) resolve(name);
    const NodeId own_name = name_of_sole_function();
    for (Binding& binding : bindings_) {
      const bool top_level = binding.scope == 0 && (own_name == kNoNode || tree_.text(own_name) != binding.name);
      if (top_level || dynamic_scopes_.contains(binding.scope) || uncertain_.contains(binding.name)) {
        binding.renamable = false;
      }
    }
    return std::move(bindings_);
  }

 private:
  struct Name {
    NodeId node;
    NameUse use;
    int declared;  // index of the binding that it declares, or -1
  };

  void visit(NodeId node) {
    const Language& language = tree_.language();
    const NodeId parent = tree_.parent(node);
    const bool inside = parent == 0 || (tree_.has(parent, kScope) && !language.is_outside_parent_scope(tree_, node));
    scope_around_[node] = inside ? parent : scope_around_[parent];
    if (language.reaches_names_dynamically(tree_, node)) {
      NodeId scope = scope_around_[node];
      while (scope != kNoNode && dynamic_scopes_.insert(scope).second) scope = scope_around_[scope];
    }
    if (!tree_.has(node, kName)) return;
    const NameUse use = language.name_use(tree_, node);
    if (use.uncertain) uncertain_.insert(tree_.text(node));
    names_.push_back({node, use, use.declares_in == kNoNode ? -1 : declare(tree_.text(node), use)});
  }

  int declare(std::string_view name, const NameUse& use) {
    if (const auto shared = declared_.find({use.shares_with, name}); shared != declared_.end()) return shared->second;
    const auto [entry, fresh] = declared_.try_emplace({use.declares_in, name}, static_cast<int>(bindings_.size()));
    if (fresh) bindings_.push_back({.name = name, .scope = use.declares_in, .occurrences = {}});
    return entry->second;
  }

  int look_up(NodeId node) const {
    for (NodeId scope = scope_around_[node]; scope != kNoNode; scope = scope_around_[scope]) {
      if (const auto found = declared_.find({scope, tree_.text(node)}); found != declared_.end()) return found->second;
    }
    return -1;
  }

  void resolve(const Name& name) {
    const int visible = look_up(name.node);
    // A hoisted declaration that passes another of its name is both at once, as in `catch (e) { var e = 1; }`.
    if (name.declared >= 0 && name.declared != visible) uncertain_.insert(tree_.text(name.node));
    const int meant = name.declared >= 0 ? name.declared : visible;
    if (meant < 0) return;
    bindings_[meant].occurrences.push_back({name.node, name.use.shorthand});
    if (name.use.pinned) bindings_[meant].renamable = false;
  }

  NodeId name_of_sole_function() const {
    int statements = 0;
    for (NodeId node = tree_.first_child(0); node != kNoNode; node = tree_.next_sibling(node)) {
      if (!tree_.has(node, kComment) && tree_[node].end - tree_[node].start > 1) ++statements;
    }
    for (NodeId node = 0; statements == 1 && node < tree_.size(); ++node) {
      if (tree_.has(node, kFunction)) return tree_.language().function_name(tree_, node);
    }
    return kNoNode;
  }

  const Tree& tree_;
  std::vector<NodeId> scope_around_;
  std::vector<Name> names_;
  std::vector<Binding> bindings_;
  std::map<std::pair<NodeId, std::string_view>, int> declared_;
  std::set<NodeId> dynamic_scopes_;
  std::set<std::string_view> uncertain_;
};

}  // namespace

std::vector<Binding> find_bindings(const Tree& tree) { return Resolver(tree).run(); }

}  // namespace cognate::syntax
