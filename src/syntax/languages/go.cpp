#include "syntax/languages/all.h"
#include "syntax/tree.h"

extern "C" const TSLanguage* tree_sitter_go();

namespace cognate::syntax::go {
namespace {

bool defines(const Tree& tree, NodeId list) {
  return tree.type(list) == "expression_list" && tree.type(tree.next_code(list)) == ":=";
}

std::optional<NameUse> name_use(const Tree& tree, NodeId name) {
  const NodeId owner = tree.parent(name);
  const std::string_view type = tree.type(owner);
  if (tree.text(name) == "_") return std::nullopt;
  if (tree.field(name) == "name" && is_any(type, {"type_spec", "type_alias", "type_parameter_declaration"})) {
    return NameUse{.uncertain = tree.is_inside(name, kClosure)};
  }
  // The grammar can read `a[i](b)` as a conversion. A key may be the name of a field.
  const bool key = type == "literal_element" && tree.field(owner) == "key" &&
                   tree.type(tree.child(tree.parent(tree.parent(tree.parent(owner))), "type")) != "map_type";
  if (key || tree.type(name) != "identifier") return NameUse{.exposure = Exposure::kFixed};

  NameUse use;
  const NodeId scope = tree.enclosing(name, kScope);
  if (tree.field(name) == "name" && type.ends_with("parameter_declaration")) {
    if (tree.parent(tree.parent(owner)) != scope || tree.child(scope, "body") == kNoNode) return std::nullopt;
    use.visible_from = tree.child(scope, "body");
  } else if (tree.field(name) == "name" && is_any(type, {"var_spec", "const_spec"})) {
    use.visible_from = tree[owner].after;
    // A constant without a value repeats the expression before it, in which names may then mean other things.
    use.uncertain = type == "const_spec" && tree.only_child(tree.parent(owner)) == kNoNode;
  } else if (defines(tree, owner)) {
    const NodeId statement = tree.parent(owner);
    if (tree.type(statement) == "type_switch_statement") {
      use.visible_from = tree[tree.child(statement, "value")].after;
      use.uncertain = tree.child(statement, "initializer") != kNoNode;
    } else {
      use.visible_from = tree[statement].after;
    }
  } else {
    return tree.field(name) == "name" ? std::nullopt : std::optional(use);
  }
  use.declares_in = scope;
  // A function's body is the scope of its parameters. A clause of a type switch is that of the switch's variable.
  if (tree.has(tree.parent(scope), kClosure) || tree.type(tree.parent(scope)) == "type_switch_statement") {
    use.shares_with = tree.parent(scope);
    use.uncertain |= !tree.has(use.shares_with, kClosure) && tree.child(use.shares_with, "initializer") != kNoNode;
  }
  return use;
}

NodeId function_name(const Tree& tree, NodeId function) { return tree.child(function, "name"); }

/// The type of a method's receiver.
NodeId owner_name(const Tree& tree, NodeId method) {
  const NodeId receiver = tree.child(method, "receiver");
  for (NodeId node = receiver; receiver != kNoNode && node < tree[receiver].after; ++node) {
    if (tree.type(node) == "type_identifier") return node;
  }
  return kNoNode;
}

bool is_directive(std::string_view comment) {
  return std::ranges::any_of(split_list("//go: //line //export //sys /*line"),
                             [&](std::string_view start) { return comment.starts_with(start); }) ||
         comment.starts_with("// +build");
}

void annotate(Tree& tree) {
  const bool has_c = tree.text().find("\"C\"") != std::string_view::npos;  // which is written in comments
  NodeId example_end = 0;                                                  // whose comments hold its output
  for (NodeId node = 1; node < tree.size(); ++node) {
    if (tree.has(node, kFunction) && tree.text(function_name(tree, node)).starts_with("Example")) {
      example_end = tree[node].after;
    }
    if (tree.has(node, kComment) &&
        (is_directive(tree.text(node)) || node < example_end || (has_c && !tree.is_inside(node, kFunction)))) {
      tree.mark(node, kDirective);
    }
  }
}

}  // namespace

Language facts() {
  Language language;
  language.name = "go";
  language.aliases = {"golang"};
  language.extensions = {".go"};
  language.signs = {"func "};
  language.grammar = tree_sitter_go();
  language.wrappers = {{"", "\n"}};
  language.reserved_words = split_list(
      "break case chan const continue default defer else fallthrough false for func go goto if import interface iota "
      "make map new nil package range return select struct switch true type var");
  language.line_breaks = LineBreaks::kEndStatements;
  language.lexis = Lexis::kGo;
  language.is_static = true;
  // A variable must be used, and no `goto` may pass its declaration.
  language.forms.dead_statements = {"_ = #", "{\n\t@1 := #\n\t_ = @1\n}", "if # < 0 {\n\t@1 := # + #\n\t_ = @1\n}",
                                    "for @1 := 0; @1 < 0; @1++ {}"};
  language.forms.indent = "\t";
  language.forms.negation = "!";
  language.annotate = annotate;
  language.name_use = name_use;
  language.function_name = function_name;
  language.owner_name = owner_name;

  language.assign(kFunction, "function_declaration method_declaration");
  language.assign(kOwner, "method_declaration");
  language.assign(kClosure | kScope, "function_declaration method_declaration func_literal");
  language.assign(kScope,
                  "source_file block if_statement for_statement expression_switch_statement type_switch_statement "
                  "expression_case type_case default_case communication_case");
  language.assign(kName, "identifier type_identifier package_identifier");
  language.assign(kComment, "comment");
  language.assign(kAtom, "interpreted_string_literal raw_string_literal");
  language.assign(kCompact,
                  "unary_expression inc_statement dec_statement pointer_type slice_type array_type map_type "
                  "slice_expression variadic_argument");
  language.assign(kStatementList, "statement_list");
  language.assign(kBlock, "block");
  language.assign(kApart, "empty_statement");
  language.assign(kIf, "if_statement");
  language.assign(kParentheses, "parenthesized_expression");
  language.assign(kBinary, "binary_expression");
  return language;
}

}  // namespace cognate::syntax::go
