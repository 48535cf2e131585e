#include <algorithm>
#include <initializer_list>

#include "syntax/language.h"
#include "syntax/tree.h"

extern "C" const TSLanguage* tree_sitter_javascript();

namespace cognate::syntax {
namespace {

bool is_any(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

bool is_function_declaration(std::string_view type) {
  return type == "function_declaration" || type == "generator_function_declaration";
}

/// Whether `var` declarations stop at this scope. A function has two scopes, since its parameters' defaults cannot see
/// the variables of its body.
bool holds_vars(const Tree& tree, NodeId scope) {
  const NodeId owner = tree.parent(scope);
  return scope == 0 || (tree.type(scope) == "statement_block" &&
                        (tree.has(owner, kFunction) || tree.type(owner) == "class_static_block"));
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
    const bool target = is_any(parent, {"object_pattern", "array_pattern", "rest_pattern"}) ||
                        (parent == "pair_pattern" && field == "value") ||
                        (is_any(parent, {"assignment_pattern", "object_assignment_pattern"}) && field == "left");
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

bool is_jsx_tag(const Tree& tree, NodeId name) {
  const std::string_view parent = tree.type(tree.parent(name));
  return parent.starts_with("jsx_") && parent != "jsx_expression";
}

bool is_exported(const Tree& tree, NodeId owner) {
  const NodeId declaration = tree.type(owner) == "variable_declarator" ? tree.parent(owner) : owner;
  return tree.type(tree.parent(declaration)) == "export_statement";
}

NameUse name_use(const Tree& tree, NodeId name) {
  const NodeId target = whole_pattern(tree, name);
  const NodeId owner = tree.parent(target);
  NameUse use{.declares_in = declared_in(tree, target), .shorthand = tree.type(name).starts_with("shorthand_")};
  // These words mean more than a variable in some places; compiled JSX uses React without naming it.
  use.pinned = is_jsx_tag(tree, name) ||
               is_any(tree.text(name), {"arguments", "eval", "__proto__", "await", "yield", "let", "async", "React"});
  if (use.declares_in == kNoNode) return use;

  // Programs read `constructor.name`, so classes keep theirs.
  use.pinned |=
      is_any(tree.type(owner), {"class", "class_declaration"}) || (use.declares_in == 0 && is_exported(tree, owner));
  if (holds_vars(tree, use.declares_in) && tree.has(tree.parent(use.declares_in), kFunction)) {
    use.shares_with = tree.parent(use.declares_in);  // `var a` starts with the value of the parameter `a`
  }
  // A function declared in a block is also visible outside it, unless the code is strict, which a fragment hides.
  use.uncertain = is_function_declaration(tree.type(owner)) && !holds_vars(tree, use.declares_in);
  return use;
}

bool is_outside_parent_scope(const Tree& tree, NodeId child) {
  const std::string_view parent = tree.type(tree.parent(child));
  return tree[child].field == "decorator" ||
         (tree[child].field == "name" && (is_function_declaration(parent) || parent == "method_definition"));
}

bool reaches_names_dynamically(const Tree& tree, NodeId node) {
  if (!tree.has(node, kName)) return tree.type(node) == "with_statement";
  // A name with a \u escape is another spelling of some name.
  return tree.text(node) == "eval" || tree.text(node).find('\\') != std::string_view::npos;
}

bool accepts_statement_before(const Tree& tree, NodeId child) {
  if (!tree[child].named || tree.has(child, kComment) || tree[child].field == "value") return false;
  // "use strict" counts only at the start of a body; a lone `;` may be what ends the statement before it.
  const bool directive = tree.type(child) == "expression_statement" && tree.type(child + 1) == "string";
  return !directive && tree.type(child) != "empty_statement";
}

NodeId function_name(const Tree& tree, NodeId function) {
  if (const NodeId own = tree.child(function, "name"); own != kNoNode) return own;
  const NodeId parent = tree.parent(function);
  const std::string_view type = tree.type(parent);
  NodeId name = kNoNode;
  if (type == "variable_declarator") name = tree.child(parent, "name");
  if (type == "pair") name = tree.child(parent, "key");
  if (type == "field_definition") name = tree.child(parent, "property");
  if (type == "assignment_expression") name = tree.child(parent, "left");
  return tree.type(name) == "member_expression" ? tree.child(name, "property") : name;
}

bool wants_space(const Tree& tree, NodeId left, NodeId right) {
  const std::string_view before = tree.type(left);
  const std::string_view after = tree.type(right);
  const std::string_view left_parent = tree.type(tree.parent(left));
  const std::string_view right_parent = tree.type(tree.parent(right));
  if (is_any(before, {"(", "[", ".", "optional_chain", "...", "!", "~", "@"})) return false;
  if (is_any(after, {")", "]", ",", ";", ".", "optional_chain"})) return false;
  if (before == "{" && after == "}") return false;
  if (after == ":") return right_parent == "ternary_expression";
  if (is_any(before, {"+", "-"})) return left_parent != "unary_expression";
  if (left_parent == "update_expression" && tree.parent(left) + 1 == left) return false;
  if (right_parent == "update_expression" && tree.parent(right) + 1 != right) return false;
  if (right_parent == "formal_parameters" && after == "(") return !tree[left].named;
  return !(after == "(" && right_parent == "arguments") && !(after == "[" && right_parent == "subscript_expression");
}

}  // namespace

Language javascript() {
  Language language{
      .name = "javascript",
      .aliases = {"js", "jsx"},
      .extensions = {".js", ".mjs", ".cjs", ".jsx"},
      .grammar = tree_sitter_javascript(),
      .traits = {},
      .wrappers = {{"(class {", "\n})"}, {"({", "\n})"}},
      .reserved_words = {"arguments", "as",       "async",      "await",     "break",     "case",       "catch",
                         "class",     "const",    "continue",   "debugger",  "default",   "delete",     "do",
                         "else",      "enum",     "eval",       "export",    "extends",   "false",      "finally",
                         "for",       "from",     "function",   "get",       "if",        "implements", "import",
                         "in",        "Infinity", "instanceof", "interface", "let",       "NaN",        "new",
                         "null",      "of",       "package",    "private",   "protected", "public",     "return",
                         "set",       "static",   "super",      "switch",    "this",      "throw",      "true",
                         "try",       "typeof",   "undefined",  "using",     "var",       "void",       "while",
                         "with",      "yield",    "__proto__",  "React"},
      .dead_statements = {"var @;", "var @ = #;", "var @ = null;", "var @ = [];", "var @ = {};", "var @ = \"\";",
                          "var @ = false;", "let @ = #;", "const @ = # + #;", "if (false) { var @ = #; }",
                          "for (var @ = 0; false; ) {}"},
      .name_use = name_use,
      .is_outside_parent_scope = is_outside_parent_scope,
      .reaches_names_dynamically = reaches_names_dynamically,
      .accepts_statement_before = accepts_statement_before,
      .function_name = function_name,
      .wants_space = wants_space,
  };
  const std::vector<std::string_view> functions{"function_declaration", "generator_function_declaration",
                                                "function_expression",  "generator_function",
                                                "arrow_function",       "method_definition"};
  language.assign_trait(kFunction, functions);
  language.assign_trait(kScope, functions);
  language.assign_trait(kScope, {"program", "statement_block", "switch_body", "for_statement", "for_in_statement",
                                 "catch_clause", "class"});
  language.assign_trait(kName,
                        {"identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"});
  language.assign_trait(kComment, {"comment", "html_comment"});
  language.assign_trait(kAtom, {"string", "regex", "optional_chain"});
  language.assign_trait(kString, {"string"});
  language.assign_trait(kVerbatim, {"template_string", "jsx_element", "jsx_self_closing_element"});
  language.assign_trait(kStatementList, {"statement_block", "switch_case", "switch_default"});
  return language;
}

}  // namespace cognate::syntax
