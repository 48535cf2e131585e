#include "augment/statements.h"
#include "augment/transforms.h"

namespace cognate::augment {
namespace {

using namespace syntax;

bool is_in_loop(const Tree& tree, NodeId node) { return tree.enclosing(node, kLoop) > tree[node].closure; }

/// The definition, if its statement has no effect but to give the variable a value.
std::optional<Definition> as_quiet_definition(const Program& program, NodeId statement) {
  const std::optional<Definition> definition = as_definition(program, statement);
  if (!definition || (definition->value != kNoNode && !program.values.steady[definition->value])) return std::nullopt;
  // Losing an earlier value can run a finalizer.
  const auto& occurrences = definition->variable->occurrences;
  const bool first = occurrences.front().node == definition->name;
  return first && (program.tree.language().is_static || definition->variable->scope == program.tree.parent(statement) ||
                   !is_in_loop(program.tree, statement))
             ? definition
             : std::nullopt;
}

/// Whether the definition means the same, and so does `other`, in either order.
bool can_pass(const Program& program, NodeId statement, NodeId other) {
  const Tree& tree = program.tree;
  const std::optional<Definition> definition = as_quiet_definition(program, statement);
  if (!definition) return false;
  const Binding& variable = *definition->variable;
  if (!as_quiet_definition(program, other)) {
    // It may call a closure that reads the variable, or throw to a handler that does.
    const auto is_captured = [&](const Binding::Occurrence& one) {
      return tree[one.node].closure != tree[other].closure;
    };
    if (tree.is_inside(statement, kHandler) || std::ranges::any_of(variable.occurrences, is_captured)) return false;
  }
  for (NodeId node = other; node < tree[other].after; ++node) {
    if (!tree.has(node, kName)) continue;
    if (tree.text(node) == variable.name) return false;
    const NameUse* use = program.scopes.use(node);
    if (use == nullptr || (!use->writes && use->declares_in == kNoNode)) continue;
    for (NodeId read = statement; read < tree[statement].after; ++read) {
      if (tree.has(read, kName) && tree.text(read) == tree.text(node)) return false;
    }
  }
  return true;
}

bool exchange_with_next(Draft& draft, NodeId first) {
  const Program& program = draft.program;
  const Tree& tree = draft.tree;
  const NodeId second = tree.next_code(first);
  if (!tree.has(second, kDeclaration | kExpressionStatement) || draft.is_touched(second) ||
      !program.stands_in_list(first) || !program.stands_in_list(second) || tree.has(first, kApart) ||
      tree.has(second, kApart) || (!can_pass(program, first, second) && !can_pass(program, second, first))) {
    return false;
  }
  draft.exchange(first, second);
  return true;
}

}  // namespace

bool reorder_statements(Draft& draft, Random& random) {
  if (draft.tree.language().kind_of == nullptr) return false;
  return draft.change_most(kDeclaration | kExpressionStatement, random,
                           [&](NodeId first) { return exchange_with_next(draft, first); });
}

}  // namespace cognate::augment
