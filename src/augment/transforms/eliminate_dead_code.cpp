#include "augment/statements.h"
#include "augment/transforms.h"
#include "syntax/shapes.h"

namespace cognate::augment {
namespace {

using namespace syntax;

/// Whether code that never runs still matters, by declaring a variable that is used elsewhere or the like.
bool has_effect_unrun(const Program& program, NodeId code) {
  const Tree& tree = program.tree;
  if (code == kNoNode) return false;
  if (tree.contains(code, kHoisted | kUncertain)) return true;
  for (NodeId node = code; node < tree[code].after; ++node) {
    const NameUse* use = program.scopes.use(node);
    if (use == nullptr || use->declares_in == kNoNode || use->declares_in >= code) continue;
    const Binding& variable = *program.scopes.binding(node);
    if (variable.exposure != Exposure::kPrivate || variable.occurrences.front().node < code ||
        variable.occurrences.back().node >= tree[code].after) {
      return true;
    }
  }
  return false;
}

bool drop_branch(Draft& draft, NodeId node) {
  const Tree& tree = draft.tree;
  const std::optional<Branches> parts = branch_parts(tree, node);
  const int32_t truth = parts ? draft.program.values.constants[parts->condition] : Values::kVariable;
  if (truth == Values::kVariable) return false;
  const NodeId kept = truth != 0 ? parts->consequence : parts->alternative;
  const NodeId dropped = truth != 0 ? parts->alternative : parts->consequence;
  if (has_effect_unrun(draft.program, dropped) || tree.has(kept, kHoisted)) return false;
  // The compiler follows exceptions and jumps, and takes neither branch of an `if` for dead.
  if (tree.language().rejects_unreachable_code &&
      (tree.contains(kept, kJump | kLoop) || tree.contains(dropped, kJump) || tree.is_inside(node, kHandler) ||
       !tree.has(tree[node].closure, kFunction))) {
    return false;
  }
  if (kept == kNoNode) return remove_statement(draft, node);
  if (tree.language().line_breaks == LineBreaks::kIndent) {
    if (tree.has(*tree.children(kept), kDirective) || !draft.program.stands_in_list(*tree.children(kept))) return false;
    draft.rewrite(node, "\b$0", {kept});
  } else {
    draft.rewrite(node, tree.has(kept, kBlock) ? "$0" : "{ $0 }", {kept});
  }
  draft.discard(parts->condition);
  if (dropped != kNoNode) draft.discard(dropped);
  return true;
}

bool drop_loop(Draft& draft, NodeId loop) {
  const Tree& tree = draft.tree;
  return draft.program.values.constants[tree.child(loop, "condition")] == 0 &&
         !tree.language().rejects_unreachable_code && tree.child(loop, "alternative") == kNoNode &&
         !has_effect_unrun(draft.program, loop) && remove_statement(draft, loop);
}

/// Drops what follows a jump, and a bare `return` that ends a function.
bool drop_unreached(Draft& draft, NodeId jump) {
  const Tree& tree = draft.tree;
  const NodeId list = tree.parent(jump);
  if (!tree.has(list, kStatementList) || list == 0) return false;
  const NodeId after = tree.next_code(jump);
  if (after == kNoNode || tree.type(after) == "}") {
    return tree.has(tree.parent(list), kFunction) && is_any(tree.text(jump), {"return", "return;"}) &&
           remove_statement(draft, jump);
  }
  NodeId next = after;
  while (next != kNoNode && tree[next].named && !draft.is_touched(next) && !has_effect_unrun(draft.program, next) &&
         remove_statement(draft, next)) {
    next = tree.next_code(next);
  }
  return next != after;
}

bool drop_unused(Draft& draft, NodeId statement) {
  const Program& program = draft.program;
  const std::optional<Definition> definition = as_definition(program, statement);
  if (!definition || definition->variable->occurrences.size() > 1) return false;
  // A second name for an object keeps it alive.
  const NodeId value = definition->value;
  const bool inert = value == kNoNode || draft.tree.has(value, kLiteral) ||
                     (program.values.steady[value] && program.values.kinds[value] != Kind::kUnknown);
  return inert && program.stands_in_list(statement) && remove_statement(draft, statement);
}

}  // namespace

bool eliminate_dead_code(Draft& draft, Random& /*random*/) {
  if (draft.forms.no_statement.empty()) return false;
  const Tree& tree = draft.tree;
  bool changed = false;
  for (const NodeId node : draft.sites(kIf | kWhile | kJump | kEmpty | kDeclaration | kExpressionStatement)) {
    if (draft.is_touched(node)) continue;
    if (tree.has(node, kIf)) {
      changed |= drop_branch(draft, node);
    } else if (tree.has(node, kWhile)) {
      changed |= drop_loop(draft, node);
    } else if (tree.has(node, kJump)) {
      changed |= drop_unreached(draft, node);
    } else if (tree.has(node, kEmpty)) {
      changed |= tree.has(tree.parent(node), kStatementList) && remove_statement(draft, node);
    } else {
      changed |= drop_unused(draft, node);
    }
  }
  return changed;
}

}  // namespace cognate::augment
