#include "augment/statements.h"
#include "augment/transforms.h"
#include "syntax/shapes.h"

namespace cognate::augment {
namespace {

using namespace syntax;

/// The statements of a body, if no transform changed the body or any of them. Comments between them may be lost.
std::vector<NodeId> untouched_statements(const Draft& draft, NodeId body) {
  if (body == kNoNode || draft.is_touched(body)) return {};
  std::vector<NodeId> statements = statements_of(draft.tree, body);
  const bool touched = std::ranges::any_of(statements, [&](NodeId one) { return draft.is_touched(one); });
  return touched ? std::vector<NodeId>() : statements;
}

bool is_plain_statement(const Tree& tree, NodeId statement) {
  return tree.has(statement, kExpressionStatement) && !tree.has(statement, kApart);
}

/// A body of a few expression statements as a pattern for one operand, or nothing.
std::string as_operand(const Draft& draft, NodeId body, std::vector<NodeId>& parts) {
  constexpr size_t kMostStatements = 4;
  const std::vector<NodeId> statements = untouched_statements(draft, body);
  if (statements.empty() || statements.size() > kMostStatements) return {};
  std::string pattern;
  for (const NodeId statement : statements) {
    if (!is_plain_statement(draft.tree, statement)) return {};
    pattern += pattern.empty() ? "" : ", ";
    pattern += add_part(parts, statement + 1);
  }
  return statements.size() == 1 && is_operand(draft.tree, parts.back()) ? pattern : "(" + pattern + ")";
}

/// An `if` or an expression statement as a pattern for one expression that can start a statement, or nothing.
std::string as_expression(const Draft& draft, NodeId statement, std::vector<NodeId>& parts) {
  const Tree& tree = draft.tree;
  if (statement == kNoNode || draft.is_touched(statement)) return {};
  if (is_plain_statement(tree, statement)) return starts_plainly(tree, statement) ? add_part(parts, statement + 1) : "";
  const auto branches = tree.has(statement, kIf) ? branch_parts(tree, statement) : std::nullopt;
  if (!branches) return {};
  NodeId condition = unwrap(tree, branches->condition);
  const bool guard = branches->alternative == kNoNode;
  const bool negated = guard && tree.type(condition + 1) == "!" && !draft.is_touched(condition);
  if (negated) condition = tree.only_child(condition);
  // Only `||` and `??` bind more loosely than `&&`.
  const bool bare = fits_conditional(tree, condition) && (!guard || precedence_of(tree, condition) != 0);
  const std::string test = add_part(parts, condition, bare);
  const std::string consequence = as_operand(draft, branches->consequence, parts);
  if (consequence.empty()) return {};
  if (guard) return test + (negated ? " || " : " && ") + consequence;
  const std::string alternative = as_operand(draft, branches->alternative, parts);
  return alternative.empty() ? "" : test + " ? " + consequence + " : " + alternative;
}

/// Keeps other rewrites off the blocks and statements that a pattern for this `if` passes over.
void claim_branches(Draft& draft, const Branches& branches) {
  for (const NodeId body : {branches.consequence, branches.alternative}) {
    if (body == kNoNode) continue;
    draft.claim(body);
    for (const NodeId statement : statements_of(draft.tree, body)) draft.claim(statement);
  }
}

/// The next statement of the list, if only comments that were removed stand before it.
NodeId next_statement(const Draft& draft, NodeId statement) {
  const Tree& tree = draft.tree;
  if (!tree.has(tree.parent(statement), kStatementList)) return kNoNode;
  NodeId next = tree.next_sibling(statement);
  while (tree.has(next, kComment) && draft.is_removed(next)) next = tree.next_sibling(next);
  return next == kNoNode || draft.is_touched(next) || draft.program.gap(next).fixed ? kNoNode : next;
}

/// `a(); if (b) c();` becomes `a(), b && c();`.
bool to_sequence(Draft& draft, NodeId statement) {
  std::vector<NodeId> parts;
  std::string pattern = as_expression(draft, statement, parts);
  bool changed = false;
  for (bool first = true; !pattern.empty(); first = false) {
    const NodeId next = next_statement(draft, statement);
    std::vector<NodeId> next_parts;
    std::string next_pattern = as_expression(draft, next, next_parts);
    const bool branches = draft.tree.has(statement, kIf);
    if (first && next_pattern.empty() && !branches) return false;
    if (branches) claim_branches(draft, *branch_parts(draft.tree, statement));
    draft.rewrite(statement, (first ? "" : "<, ") + pattern + (next_pattern.empty() ? ";" : ""), parts);
    changed = true;
    statement = next;
    parts = std::move(next_parts);
    pattern = std::move(next_pattern);
  }
  return changed;
}

bool to_conditional_return(Draft& draft, NodeId node) {
  const Tree& tree = draft.tree;
  const std::optional<Branches> branches = branch_parts(tree, node);
  if (!branches || draft.forms.conditional_return.empty()) return false;
  const bool indented = tree.language().line_breaks == LineBreaks::kIndent;
  // What follows an `if` that returns is as good as its `else`.
  const NodeId rest = branches->alternative == kNoNode ? next_statement(draft, node) : kNoNode;
  if (rest != kNoNode && (!tree.has(rest, kReturn) || (indented && tree.type(tree.next_code(rest)) == ";")))
    return false;
  std::vector<NodeId> parts{indented ? branches->condition : unwrap(tree, branches->condition)};
  for (const NodeId body : {branches->consequence, rest == kNoNode ? branches->alternative : rest}) {
    const std::vector<NodeId> statements = untouched_statements(draft, body);
    if (statements.size() != 1 || !tree.has(statements[0], kReturn) || tree.only_child(statements[0]) == kNoNode)
      return false;
    parts.push_back(tree.only_child(statements[0]));
  }
  for (const NodeId part : parts) {
    if (!fits_conditional(tree, part)) draft.rewrite(part, "($.)");
  }
  claim_branches(draft, *branches);
  draft.rewrite(node, std::string(draft.forms.conditional_return), std::move(parts));
  if (rest != kNoNode) draft.remove(rest);
  return true;
}

/// `var a; var b;` becomes `var a, b;`.
bool merge_declarations(Draft& draft, NodeId first) {
  const Tree& tree = draft.tree;
  const NodeId second = next_statement(draft, first);
  if (!draft.forms.merges_declarations || !tree.has(second, kDeclaration) || !tree.text(first).ends_with(';'))
    return false;
  const auto declarator_of = [&](NodeId declaration) {
    NodeId child = declaration + 1;
    while (child != kNoNode && tree.type(child) != "variable_declarator") child = tree.next_sibling(child);
    return child;
  };
  if (declarator_of(first) == kNoNode || declarator_of(second) == kNoNode) return false;
  const auto head_of = [&](NodeId declaration) {
    return tree.text(declaration).substr(0, tree[declarator_of(declaration)].start - tree[declaration].start);
  };
  // Java infers the type of one variable at a time.
  if (head_of(first) != head_of(second) || (tree.language().is_static && is_listed("var", words_of(head_of(first)))))
    return false;
  draft.replace(tree.last_leaf(first), ",");
  for (NodeId part = second + 1; part < declarator_of(second); part = tree[part].after) draft.remove(part);
  return true;
}

/// Python's `a` and `b` on two lines become `a; b`.
bool join_line(Draft& draft, NodeId first) {
  const NodeId second = next_statement(draft, first);
  if (!draft.tree.has(second, kExpressionStatement | kJump) || draft.tree.next_sibling(first) != second) return false;
  draft.rewrite(second, "<; $.");
  return true;
}

bool drop_braces(Draft& draft, NodeId block) {
  const Tree& tree = draft.tree;
  const std::vector<NodeId> statements = untouched_statements(draft, block);
  if (!draft.forms.optional_braces || !tree.has(tree.parent(block), kIf | kElse | kLoop) || statements.size() != 1 ||
      !tree.has(statements[0], kExpressionStatement | kJump) || tree.has(statements[0], kDirective)) {
    return false;
  }
  draft.rewrite(block, "$0", statements);
  return true;
}

}  // namespace

bool compress(Draft& draft, Random& /*random*/) {
  const Tree& tree = draft.tree;
  const bool indented = tree.language().line_breaks == LineBreaks::kIndent;
  bool changed = false;
  for (const NodeId node : draft.sites(kAbbreviable)) {
    std::string pattern = tree.language().short_form(tree, node);
    if (pattern.empty()) continue;
    draft.rewrite(node, std::move(pattern), {node + 1});
    changed = true;
  }
  for (const NodeId node : draft.sites(kIf | kExpressionStatement | kDeclaration | kBlock)) {
    if (indented && tree.has(node, kExpressionStatement)) changed |= join_line(draft, node);
    if (draft.is_touched(node)) continue;
    changed |= (draft.forms.any_expression_is_a_statement && to_sequence(draft, node)) ||
               (tree.has(node, kIf) && to_conditional_return(draft, node)) ||
               (tree.has(node, kDeclaration) && merge_declarations(draft, node)) ||
               (tree.has(node, kBlock) && drop_braces(draft, node));
  }
  return changed;
}

bool compress_layout(Listing& listing, Random& /*random*/) {
  const bool indented = listing.language->line_breaks == LineBreaks::kIndent;
  return listing.lay_out({.indent = indented ? " " : "", .spaced = false, .joins_lines = true});
}

}  // namespace cognate::augment
