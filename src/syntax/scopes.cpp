#include "syntax/scopes.h"

#include <map>
#include <set>
#include <utility>

namespace cognate::syntax {
namespace {

class Resolver {
 public:
  Resolver(const Tree& tree, Scopes& scopes)
      : tree_(tree), scopes_(scopes), bindings_(scopes.bindings), scope_around_(tree.size(), kNoNode) {}

  void run() {
    // Every declaration is collected before any name is resolved, which is what hoisting needs.
    for (NodeId node = 1; node < tree_.size(); ++node) visit(node);
    for (const Name& name : names_) resolve(name);
    for (const Name& name : names_) {
      if (scopes_.binding(name.use.type_name) != nullptr) uncertain_.insert(tree_.text(name.node));
    }
    for (Binding& binding : bindings_) expose(binding, exposure_of(binding));
    std::map<NodeId, bool> positional;
    for (Binding& binding : bindings_) {
      const NodeId function = binding.occurrences.front().use.parameter_of;
      if (binding.exposure != Exposure::kParameter || function == kNoNode || tree_.has(binding.scope, kDamaged))
        continue;
      const auto [entry, fresh] = positional.try_emplace(function);
      if (fresh) entry->second = is_called_only_by_position(function);
      if (entry->second) binding.exposure = Exposure::kPrivate;
    }
  }

 private:
  struct Name {
    NodeId node;
    NameUse use;
    int declared;  // index of the binding that it declares, or -1
  };
  using Key = std::pair<NodeId, std::string_view>;

  static void expose(Binding& binding, Exposure exposure) { binding.exposure = std::max(binding.exposure, exposure); }

  void visit(NodeId node) {
    const NodeId parent = tree_.parent(node);
    NodeId& scope = scope_around_[node];
    scope = parent == 0 || tree_.has(parent, kScope) ? parent : scope_around_[parent];
    if (tree_.has(node, kOutside) && scope != 0) scope = scope_around_[scope];
    if (tree_.has(node, kUncertain)) uncertain_.insert(tree_.text(node));
    if (!tree_.has(node, kName)) return;
    std::optional<NameUse> use = tree_.language().name_use(tree_, node);
    if (!use) return;
    const std::string_view name = tree_.text(node);
    if (use->uncertain) uncertain_.insert(name);
    if (use->outer) outer_.emplace(scope, name);
    if (outer_.contains({use->declares_in, name})) use->declares_in = use->set_in = kNoNode;
    names_.push_back({node, *use, use->declares_in == kNoNode ? -1 : declare(name, *use)});
  }

  int declare(std::string_view name, const NameUse& use) {
    if (const auto shared = declared_.find({use.shares_with, name}); shared != declared_.end()) return shared->second;
    const auto [entry, fresh] = declared_.try_emplace({use.declares_in, name}, static_cast<int>(bindings_.size()));
    if (fresh) bindings_.push_back({name, use.declares_in, use.visible_from, Exposure::kPrivate, {}});
    return entry->second;
  }

  int look_up(NodeId node) {
    const bool inherits = tree_.language().is_static;
    bool crossed_class = false;
    for (NodeId scope = scope_around_[node]; scope != kNoNode; scope = scope_around_[scope]) {
      const bool is_class = tree_.has(scope, kMembers);
      if (is_class && !inherits && scope != scope_around_[node]) continue;  // methods do not see their class's names
      const auto found = declared_.find({scope, tree_.text(node)});
      if (found != declared_.end() && bindings_[found->second].visible_from <= node) {
        // The class may inherit a member of this name.
        if (crossed_class) expose(bindings_[found->second], Exposure::kFixed);
        return found->second;
      }
      crossed_class |= is_class && inherits;
    }
    return -1;
  }

  void resolve(const Name& name) {
    int meant = name.declared;
    if (meant < 0) {
      meant = look_up(name.node);
    } else if (name.use.visible_from == 0 && meant != look_up(name.node)) {
      // A hoisted declaration that passes another of its name is both at once, as in `catch (e) { var e = 1; }`.
      uncertain_.insert(tree_.text(name.node));
    }
    if (meant < 0) return;
    Binding& binding = bindings_[meant];
    scopes_.places[name.node] = {meant, static_cast<int>(binding.occurrences.size())};
    binding.occurrences.push_back({name.node, name.use});
    expose(binding, name.use.exposure);
  }

  bool is_callee(NodeId node) const { return tree_.field(node) == "function"; }

  Exposure exposure_of(const Binding& binding) const {
    const NodeId scope = binding.scope;
    if (scope == 0 || tree_.has(scope, kMembers | kOpaque) || tree_.is_inside(scope, kOpaque) ||
        tree_.contains(scope, kDynamic) || uncertain_.contains(binding.name)) {
      return Exposure::kFixed;
    }
    const auto is_damaged = [&](const Binding::Occurrence& one) { return tree_.has(one.node, kDamaged); };
    if (std::ranges::any_of(binding.occurrences, is_damaged)) {
      return binding.exposure == Exposure::kParameter ? Exposure::kParameter : Exposure::kFixed;
    }
    bool names_function = false;
    bool escapes = false;
    for (const auto& [node, use] : binding.occurrences) {
      names_function |= use.names_function;
      escapes |= use.declares_in == kNoNode && !is_callee(node);
    }
    return names_function && escapes ? Exposure::kFunctionName : Exposure::kPrivate;
  }

  bool is_called_only_by_position(NodeId name) const {
    const Binding* function = scopes_.binding(name);
    return function != nullptr && function->exposure == Exposure::kPrivate &&
           std::ranges::all_of(function->occurrences, [&](const Binding::Occurrence& one) {
             return one.node == name || (is_callee(one.node) && !tree_.has(tree_.parent(one.node), kKeywordCall));
           });
  }

  const Tree& tree_;
  Scopes& scopes_;
  std::vector<Binding>& bindings_;
  std::vector<NodeId> scope_around_;
  std::vector<Name> names_;
  std::map<Key, int> declared_;
  std::set<Key> outer_;
  std::set<std::string_view> uncertain_;
};

}  // namespace

Scopes::Scopes(const Tree& tree) : places(tree.size()) { Resolver(tree, *this).run(); }

const Binding* Scopes::binding(NodeId node) const {
  return node == kNoNode || places[node].binding < 0 ? nullptr : &bindings[places[node].binding];
}

const NameUse* Scopes::use(NodeId node) const {
  const Binding* found = binding(node);
  return found == nullptr ? nullptr : &found->occurrences[places[node].occurrence].use;
}

}  // namespace cognate::syntax
