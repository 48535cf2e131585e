#include "augment/statements.h"

#include "syntax/shapes.h"

namespace cognate::augment {

using namespace syntax;

std::optional<Definition> as_definition(const Program& program, NodeId statement) {
  const Tree& tree = program.tree;
  if (!tree.has(statement, kDeclaration | kExpressionStatement)) return std::nullopt;
  NodeId name = statement;
  while (name < tree[statement].after && program.scopes.use(name) == nullptr) ++name;
  if (name == tree[statement].after || tree.parent(tree.parent(name)) != statement) return std::nullopt;
  const NameUse& use = *program.scopes.use(name);
  const Binding* variable = program.scopes.binding(name);
  if (use.declares_in == kNoNode || variable->exposure != Exposure::kPrivate || tree.has(statement, kHoisted) ||
      tree.type(tree.previous_sibling(tree.parent(name))) == "," || use.value == tree.parent(name)) {
    return std::nullopt;
  }
  const NodeId end = tree[use.value == kNoNode ? name : use.value].after;
  const bool alone = end == tree[statement].after || (end + 1 == tree[statement].after && tree.type(end) == ";");
  return alone ? std::optional(Definition{variable, name, use.value}) : std::nullopt;
}

std::vector<NodeId> statements_of(const Tree& tree, NodeId body) {
  if (!tree.has(body, kBlock)) return {body};
  std::vector<NodeId> found;
  for (const NodeId child : tree.children(body)) {
    if (tree[child].named) found.push_back(child);
  }
  return found;
}

bool remove_statement(Draft& draft, NodeId statement) {
  const Tree& tree = draft.tree;
  const NodeId list = tree.parent(statement);
  const NodeId next = tree.next_code(statement);
  // The next statement would become a directive or a docstring.
  if (tree.has(next, kDirective) || draft.program.gap(statement).fixed) return false;
  bool needed = !tree.has(list, kStatementList);
  if (tree.language().line_breaks == LineBreaks::kIndent) {
    needed = !draft.program.stands_in_list(statement) || tree.type(next) == ";";
    const auto stays = [&](NodeId other) { return other != kNoNode && other != statement && !draft.is_touched(other); };
    // The last statement of a block goes only if the first or the one before it stays.
    const NodeId before = tree.previous_sibling(statement);
    needed |= !stays(next) && !stays(*tree.children(list)) && (!stays(before) || tree.has(before, kComment));
  }
  if (!needed) {
    draft.remove(statement);
  } else if (tree.has(statement, kEmpty)) {
    return false;
  } else {
    draft.discard(statement);
    draft.rewrite(statement, std::string(draft.forms.no_statement));
  }
  return true;
}

void add_braces(Draft& draft, NodeId statement) {
  if (!draft.tree.has(statement, kBlock)) draft.rewrite(statement, "{\n\t$.\n}");
}

std::string add_part(std::vector<NodeId>& parts, NodeId node, bool bare) {
  const std::string place = "$" + std::to_string(parts.size());
  parts.push_back(node);
  return bare ? place : "(" + place + ")";
}

bool fits_conditional(const Tree& tree, NodeId node) {
  return starts_plainly(tree, node) &&
         (tree.has(node, kTight) ||
          (tree.has(node, kUnary | kBinary) && !tree.contains(node, kAssignment | kConditional | kClosure)));
}

}  // namespace cognate::augment
