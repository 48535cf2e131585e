#include "syntax/outline/sketch.h"

#include <algorithm>

namespace cognate::syntax {
namespace {

/// Whether the parent only names, exports or decorates what the node declares.
bool is_wrapped(const Tree& tree, NodeId node) {
  const NodeId parent = tree.parent(node);
  const std::string_view type = tree.type(parent);
  if (is_any(type, {"lexical_declaration", "variable_declaration"})) return tree.next_code(parent + 1) == node;
  if (is_any(type, {"variable_declarator", "pair", "field_definition", "public_field_definition"})) {
    return tree.field(node) == "value";
  }
  // Ruby's `private def f`.
  if (type == "argument_list") return parent + 1 == node;
  if (type == "call") return tree.field(node) == "arguments";
  return is_any(type, {"decorated_definition", "template_declaration", "friend_declaration", "linkage_specification",
                       "export_statement", "assignment_expression", "expression_statement"});
}

/// Adds the decorators among the nodes from `from` up to `until`.
void add_decorators(const Tree& tree, NodeId from, NodeId until, std::vector<Span>& decorators) {
  for (NodeId node = from; node < until;) {
    const bool found = tree.has(node, kDecorator);
    if (found) decorators.push_back(span_of(tree, node));
    node = found || !tree.contains(node, kDecorator) ? tree[node].after : node + 1;
  }
}

NodeId name_of_owner(const Tree& tree, NodeId owner) {
  const auto find = tree.language().owner_name;
  return find != nullptr ? find(tree, owner) : tree.child(owner, "name");
}

/// Without the arguments of a template.
NodeId bare_name(const Tree& tree, NodeId name) {
  return tree.type(name) == "template_type" ? tree.child(name, "name") : name;
}

std::vector<Span> qualifiers_of(const Tree& tree, NodeId function, NodeId name) {
  std::vector<Span> qualifiers;
  if (const NodeId own = tree.has(function, kOwner) ? name_of_owner(tree, function) : kNoNode; own != kNoNode) {
    qualifiers.push_back(span_of(tree, own));
  }
  for (NodeId node = name; tree.field(node) == "name" && tree.parent(node) > function; node = tree.parent(node)) {
    const NodeId scope = tree.child(tree.parent(node), "scope");
    if (scope != kNoNode) qualifiers.push_back(span_of(tree, bare_name(tree, scope)));
  }
  std::ranges::reverse(qualifiers);
  return qualifiers;
}

void add_owner(const Tree& tree, NodeId node, std::vector<OwnerSketch>& owners) {
  const std::string_view type = tree.type(node);
  OwnerSketch owner{span_of(tree, node), span_of(tree, bare_name(tree, name_of_owner(tree, node))),
                    type.find("namespace") != std::string_view::npos || is_any(type, {"internal_module", "mod_item"})};
  // `namespace A;` holds what follows it, up to the next one.
  if (type.find("namespace") != std::string_view::npos && tree.child(node, "body") == kNoNode) {
    NodeId next = tree.next_sibling(node);
    while (next != kNoNode && tree.type(next) != type) next = tree.next_sibling(next);
    owner.extent.end = next == kNoNode ? tree[tree.parent(node)].end : tree[next].start;
  }
  owners.push_back(owner);
}

}  // namespace

Span span_of(const Tree& tree, NodeId node) {
  if (node == kNoNode) return {};
  const size_t size = tree.text(node).find_last_not_of(" \t\r\n") + 1;
  return {tree[node].start, static_cast<uint32_t>(tree[node].start + size)};
}

FunctionSketch sketch_function(const Tree& tree, NodeId function) {
  const NodeId name = tree.language().function_name(tree, function);
  FunctionSketch sketch;
  sketch.code = {tree[function].start, tree[function].end};
  if (name != kNoNode) sketch.name = {tree[name].start, tree[name].end};
  NodeId first = function;
  while (is_wrapped(tree, first)) first = tree.parent(first);
  for (NodeId before = tree.previous_sibling(first); tree.has(before, kDecorator | kComment);
       before = tree.previous_sibling(before)) {
    if (tree.has(before, kDecorator)) first = before;
  }
  sketch.declaration = tree[first].start;
  add_decorators(tree, first, function, sketch.decorators);
  add_decorators(tree, function + 1, name, sketch.decorators);
  if (const NodeId statement = *tree.children(tree.child(function, "body")); tree.has(statement, kDocstring)) {
    sketch.docstring = span_of(tree, statement);
  }
  sketch.qualifiers = qualifiers_of(tree, function, name);
  return sketch;
}

Sketch sketch_of(const Tree& tree) {
  Sketch sketch;
  for (NodeId node = 0; node < tree.size(); ++node) {
    if (tree.has(node, kComment)) {
      if (!tree.has(node, kOutside)) sketch.comments.push_back(span_of(tree, node));  // not Rust's `//!`
    } else if (tree.has(node, kFunction)) {
      sketch.functions.push_back(sketch_function(tree, node));
    } else if (tree.has(node, kOwner) && (tree.contains(node, kFunction) || tree.parent(node) == 0)) {
      add_owner(tree, node, sketch.owners);
    }
  }
  return sketch;
}

}  // namespace cognate::syntax
