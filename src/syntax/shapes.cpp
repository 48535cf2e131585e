#include "syntax/shapes.h"

#include <array>

namespace cognate::syntax {

int precedence_of(const Tree& tree, NodeId node) {
  if (!tree.has(node, kBinary)) return -1;
  const std::string_view operation = tree.type(tree.next_code(node + 1));
  const auto& levels = tree.language().precedence;
  for (int level = 0; level < std::ssize(levels); ++level) {
    if (is_listed(operation, levels[level])) return level;
  }
  return -1;
}

std::optional<Binary> binary_parts(const Tree& tree, NodeId node) {
  const int level = precedence_of(tree, node);
  if (level < 0) return std::nullopt;
  Binary parts{node + 1, tree.next_code(node + 1), kNoNode};
  parts.right = tree.next_code(parts.operation);
  if (parts.right == kNoNode || tree.next_code(parts.right) != kNoNode) return std::nullopt;
  const NodeId parent = tree.parent(node);
  const int around = precedence_of(tree, parent);
  if (tree.has(parent, kUnary | kCast) || around > level || (around == level && parent + 1 != node))
    return std::nullopt;
  const auto binds = [&](NodeId operand, int least) {
    return tree.has(operand, kTight | kUnary) || precedence_of(tree, operand) >= least;
  };
  if (!binds(parts.left, level) || !binds(parts.right, level + 1)) return std::nullopt;
  return parts;
}

bool is_comparison(std::string_view operation) {
  return is_any(operation, {"<", "<=", ">", ">=", "==", "!=", "===", "!=="});
}

std::optional<Branches> branch_parts(const Tree& tree, NodeId node) {
  Branches parts{tree.child(node, "condition"), tree.child(node, "consequence"), tree.child(node, "alternative")};
  if (parts.condition == kNoNode && tree.has(node, kConditional)) {  // `a if b else c`
    parts.consequence = node + 1;
    parts.condition = tree.next_code(tree.next_code(node + 1));
    parts.alternative = tree.next_code(tree.next_code(parts.condition));
  }
  if (tree.has(parts.alternative, kElse)) {
    parts.alternative = tree.only_child(parts.alternative);
    if (parts.alternative == kNoNode) return std::nullopt;
  } else if (parts.alternative != kNoNode && tree.has(node, kIf) &&
             tree.language().line_breaks == LineBreaks::kIndent) {
    return std::nullopt;
  }
  if (parts.condition == kNoNode || parts.consequence == kNoNode) return std::nullopt;
  const NodeId inner = unwrap(tree, parts.condition);
  if (tree.has(inner, kDeclaration) || (inner == parts.condition && tree.has(inner, kParentheses))) return std::nullopt;
  return parts;
}

NodeId unwrap(const Tree& tree, NodeId node) {
  const NodeId inner = tree.has(node, kParentheses) ? tree.only_child(node) : kNoNode;
  return inner == kNoNode ? node : inner;
}

NodeId next_token(const Tree& tree, NodeId node) {
  node = tree[node].after;
  while (node < tree.size() && tree.has(node, kComment)) ++node;
  return node < tree.size() ? tree.first_leaf(node) : kNoNode;
}

bool starts_plainly(const Tree& tree, NodeId node) {
  return !is_listed(tree.text(tree.first_leaf(node)), tree.language().awkward_starts);
}

bool is_operand(const Tree& tree, NodeId node) { return tree.has(node, kTight | kUnary) && starts_plainly(tree, node); }

bool is_plain_string(std::string_view literal) {
  return literal.size() >= 2 && (literal.front() == '"' || literal.front() == '\'') &&
         literal.find_first_of("\"'\\", 1) == literal.size() - 1;
}

std::string_view quoted_word(const Tree& tree, NodeId string) {
  if (!tree.has(string, kString)) return {};
  const std::string_view word = tree.text(string).substr(1, tree.text(string).size() - 2);
  const auto is_letter = [](char letter) {
    return letter == '_' || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
  };
  return std::ranges::all_of(word, is_letter) ? word : "";
}

}  // namespace cognate::syntax
