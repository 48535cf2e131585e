#include "syntax/languages/javascript_names.h"

namespace cognate::syntax::javascript {
namespace {

/// Whether `var` declarations stop at this scope. A function has two scopes, since its parameters' defaults cannot see
/// the variables of its body.
bool holds_vars(const Tree& tree, NodeId scope) {
  const NodeId owner = tree.parent(scope);
  return scope == 0 ||
         (tree.has(scope, kBlock) && (tree.has(owner, kFunction) || tree.type(owner) == "class_static_block"));
}

NodeId var_scope(const Tree& tree, NodeId node) {
  NodeId scope = tree.enclosing(node, kScope);
  while (!holds_vars(tree, scope)) scope = tree.enclosing(scope, kScope);
  return scope;
}

/// Climbs from a name to the outermost destructuring pattern of which it is a target.
NodeId whole_pattern(const Tree& tree, NodeId node) {
  for (;; node = tree.parent(node)) {
    const std::string_view parent = tree.type(tree.parent(node));
    const std::string_view field = tree[node].field;
    const bool target =
        field == "pattern" || (parent == "pair_pattern" && field == "value") ||
        (parent.ends_with("assignment_pattern") && field == "left") ||
        is_any(parent, {"object_pattern", "array_pattern", "rest_pattern", "parenthesized_expression",
                        "non_null_expression", "as_expression", "satisfies_expression", "type_assertion"});
    if (!target) return node;
  }
}

/// The scope in which a name or pattern declares its variables, or kNoNode if it only assigns or reads.
NodeId declared_in(const Tree& tree, NodeId target) {
  const NodeId owner = tree.parent(target);
  const std::string_view type = tree.type(owner);
  const std::string_view field = tree[target].field;
  if (type == "formal_parameters") return tree.parent(owner);
  if (field == "parameter") return owner;  // of an arrow function or a catch clause
  if (type == "for_in_statement" && field == "left") {
    const NodeId kind = tree.child(owner, "kind");
    if (kind == kNoNode) return kNoNode;
    return tree.text(kind) == "var" ? var_scope(tree, owner) : owner;
  }
  if (field != "name") return kNoNode;
  if (type == "variable_declarator") {
    return tree.type(tree.parent(owner)) == "variable_declaration" ? var_scope(tree, owner)
                                                                   : tree.enclosing(owner, kScope);
  }
  if (is_function_declaration(type) || type == "class_declaration") return tree.enclosing(owner, kScope);
  return is_any(type, {"function_expression", "generator_function", "class"}) ? owner : kNoNode;
}

void note_write(const Tree& tree, NodeId name, NodeId target, NameUse& use) {
  const NodeId owner = tree.parent(target);
  const std::string_view type = tree.type(owner);
  const bool declarator = type == "variable_declarator" && tree[target].field == "name";
  const bool assigned = (tree.has(owner, kAssignment) || type == "for_in_statement") && tree[target].field != "right" &&
                        tree[target].field != "body";
  NodeId value = declarator ? tree.child(owner, "value") : assigned ? tree.child(owner, "right") : kNoNode;
  // `let a;` sets its variable anew in every round of a loop, and `var a;` does not.
  const bool only_hoists = declarator && value == kNoNode && tree.type(tree.parent(owner)) == "variable_declaration";
  use.writes = (use.declares_in != kNoNode || assigned) && !only_hoists;
  if (!use.writes) return;
  if (target == name && (declarator || tree.has(owner, kAssignment))) {
    use.value = declarator || type == "assignment_expression" ? value : owner;
  }
  const NodeId statement = tree.parent(owner);
  if (type == "formal_parameters" || tree[target].field == "parameter") {
    use.set_in = use.set_from = tree.child(use.declares_in, "body");
  } else if (declarator || (type == "assignment_expression" && tree.has(statement, kExpressionStatement))) {
    if (tree.has(tree.parent(statement), kStatementList | kFor)) use.set_in = tree.parent(statement);
    use.set_from = tree[owner].after;
  }

  // A function or class that has no name takes that of the variable.
  if (tree[name].field != "name" && tree.type(tree.next_code(name)) == "=")
    value = tree.next_code(tree.next_code(name));
  if (tree[name].field == "pattern") value = tree.child(tree.parent(name), "value");
  while (is_any(tree.type(value), {"parenthesized_expression", "as_expression", "satisfies_expression"})) {
    value = tree.has(value, kParentheses) ? tree.next_code(value + 1) : value + 1;
  }
  use.names_function = tree.has(value, kFunction) || is_function_declaration(type);
  const bool escapes = use.names_function && !(declarator && target == name) && !is_function_declaration(type);
  if (escapes || tree.type(value) == "class" ||
      (tree.has(owner, kFunction) && use.declares_in == owner && tree[target].field == "name")) {
    use.exposure = Exposure::kFunctionName;
  }
}

}  // namespace

bool is_function_declaration(std::string_view type) {
  return type == "function_declaration" || type == "generator_function_declaration";
}

std::optional<NameUse> name_use(const Tree& tree, NodeId name) {
  const NodeId target = whole_pattern(tree, name);
  const NodeId owner = tree.parent(target);
  NameUse use{.declares_in = declared_in(tree, target), .shorthand = tree.type(name).starts_with("shorthand_")};
  note_write(tree, name, target, use);
  // These words mean more than a variable in some places; compiled JSX uses React without naming it.
  const std::string_view parent = tree.type(tree.parent(name));
  if ((parent.starts_with("jsx_") && parent != "jsx_expression") || is_any(parent, {"class", "class_declaration"}) ||
      is_any(tree.text(name),
             {"arguments", "eval", "__proto__", "await", "yield", "let", "async", "undefined", "React"})) {
    use.exposure = Exposure::kFixed;
  }
  if (use.declares_in == kNoNode) return use;

  use.unsteady = tree.has(owner, kAliased);
  if (holds_vars(tree, use.declares_in) && tree.has(tree.parent(use.declares_in), kFunction)) {
    // `var a` starts with the value of the parameter `a`, unless that is the function's own name.
    use.shares_with = tree.parent(use.declares_in);
    use.uncertain = tree.text(tree.child(use.shares_with, "name")) == tree.text(name);
  }
  // A function declared in a block is also visible outside it, unless the code is strict, which a fragment hides.
  use.uncertain |= is_function_declaration(tree.type(owner)) &&
                   (!holds_vars(tree, use.declares_in) || tree.parent(owner) != use.declares_in);
  return use;
}

NodeId function_name(const Tree& tree, NodeId function) {
  if (const NodeId own = tree.child(function, "name"); own != kNoNode) return own;
  const NodeId parent = tree.parent(function);
  const std::string_view type = tree.type(parent);
  NodeId name = kNoNode;
  if (type == "variable_declarator" || type == "public_field_definition") name = tree.child(parent, "name");
  if (type == "pair") name = tree.child(parent, "key");
  if (type == "field_definition") name = tree.child(parent, "property");
  if (type == "assignment_expression") name = tree.child(parent, "left");
  return tree.type(name) == "member_expression" ? tree.child(name, "property") : name;
}

NodeId owner_name(const Tree& tree, NodeId owner) {
  const bool assigned = tree.type(tree.parent(owner)) == "assignment_expression";
  const NodeId target = assigned ? tree.child(tree.parent(owner), "left") : kNoNode;
  // The function in `A.f = ...` or `A.prototype.f = ...` belongs to A, and so does the object in `A.prototype = ...`.
  NodeId name = tree.has(owner, kFunction) ? tree.child(target, "object") : function_name(tree, owner);
  if (tree.field(name) == "property") name = tree.parent(name);
  if (tree.type(name) == "member_expression" && tree.text(tree.child(name, "property")) == "prototype") {
    name = tree.child(name, "object");
  }
  if (tree.type(name) == "member_expression") name = tree.child(name, "property");
  return is_any(tree.text(name), {"this", "exports", "module"}) || tree.contains(name, kFunction) ? kNoNode : name;
}

}  // namespace cognate::syntax::javascript
