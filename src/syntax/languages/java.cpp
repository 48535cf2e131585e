#include "syntax/languages/all.h"
#include "syntax/shapes.h"

extern "C" const TSLanguage* tree_sitter_java();

namespace cognate::syntax::java {
namespace {

Kind kind_of_type(const Tree& tree, NodeId type) {
  if (tree.type(type) == "integral_type") return Kind::kInteger;
  if (tree.type(type) == "floating_point_type") return Kind::kNumber;
  return tree.type(type) == "boolean_type" ? Kind::kBoolean : Kind::kUnknown;
}

/// Whether an identifier may mean a variable, and not a method, a label or a member of something else.
bool may_be_variable(const Tree& tree, NodeId name) {
  const NodeId parent = tree.parent(name);
  const std::string_view type = tree.type(parent);
  if (is_any(tree.field(name), {"field", "key"}) || (type == "method_reference" && parent + 1 != name)) return false;
  if (is_any(type, {"labeled_statement", "break_statement", "continue_statement", "scoped_identifier"})) return false;
  return tree.field(name) != "name" || !(type.ends_with("_declaration") || type.ends_with("annotation") ||
                                         is_any(type, {"method_invocation", "enum_constant"}));
}

std::optional<NameUse> name_use(const Tree& tree, NodeId name) {
  if (!may_be_variable(tree, name)) return std::nullopt;
  const NodeId owner = tree.parent(name);
  const std::string_view type = tree.type(owner);
  NameUse use;
  // A label may name an enum's constant, and the grammar can read `(a) - b` as a cast.
  if (type == "switch_label" || tree.type(name) == "type_identifier") return NameUse{.exposure = Exposure::kFixed};
  // The scope of a pattern's variable follows the flow of control.
  if (is_any(type, {"type_pattern", "record_pattern_component"}) ||
      (type == "instanceof_expression" && owner + 1 != name)) {
    return NameUse{.uncertain = true};
  }
  if (tree.field(name) != "name" && tree.field(name) != "parameters" && type != "inferred_parameters") {
    NodeId target = name;
    while (tree.has(tree.parent(target), kParentheses)) target = tree.parent(target);
    use.writes = tree.has(tree.parent(target), kAssignment) && tree.field(target) != "right";
    return use;
  }

  const NodeId declaration = type == "variable_declarator" ? tree.parent(owner) : owner;
  use.declares_in = tree.enclosing(name, kScope);
  use.writes = true;
  if (type == "variable_declarator") use.value = tree.child(owner, "value");
  if (!tree.has(use.declares_in, kMembers)) {
    use.visible_from = type == "enhanced_for_statement" ? tree.child(owner, "body") : name;
  }
  use.set_in = use.declares_in;  // the compiler sees to that
  use.set_from = use.visible_from;
  if (tree.child(owner, "dimensions") == kNoNode) use.kind = kind_of_type(tree, tree.child(declaration, "type"));
  // Frameworks read the names of annotated parameters.
  const bool annotated =
      tree.type(owner + 1) == "modifiers" && tree.text(owner + 1).find('@') != std::string_view::npos;
  if (annotated && type == "formal_parameter") use.exposure = Exposure::kParameter;
  // A record's constructor must name its parameters as the record does.
  const NodeId around = tree.parent(tree.parent(use.declares_in));
  if (tree.type(use.declares_in) == "constructor_declaration" && tree.type(around) == "record_declaration") {
    use.exposure = Exposure::kFixed;
  }
  return use;
}

NodeId function_name(const Tree& tree, NodeId function) { return tree.child(function, "name"); }

Kind kind_of(const Tree& tree, NodeId node, std::span<const Kind> kinds) {
  const std::string_view type = tree.type(node);
  if (type.ends_with("integer_literal")) return Kind::kInteger;
  if (type.ends_with("floating_point_literal")) return Kind::kNumber;
  if (type == "true" || type == "false") return Kind::kBoolean;
  if (type == "unary_expression") return kinds[tree.child(node, "operand")];
  if (type != "binary_expression") return Kind::kUnknown;
  const std::string_view operation = tree.type(tree.child(node, "operator"));
  if (is_comparison(operation)) return Kind::kBoolean;
  const Kind left = kinds[node + 1];
  const Kind right = kinds[tree.child(node, "right")];
  return is_numeric(left) && is_numeric(right) ? std::max(left, right) : Kind::kUnknown;
}

bool commutes(std::string_view operation, Kind left, Kind right) {
  if (operation == "+") return is_numeric(left) && is_numeric(right);
  return is_comparison(operation) || is_any(operation, {"*", "&", "|", "^"});
}

/// The compiler replaces \u escapes before all else, so one can end a comment or a string, or spell a name.
bool hides_syntax(const Tree& tree, NodeId leaf) {
  const std::string_view text = tree.text(leaf);
  for (size_t at = text.find("\\u"); at != std::string_view::npos; at = text.find("\\u", at + 1)) {
    if (!tree.has(leaf, kComment | kLiteral)) return true;
    const std::string_view digits = text.substr(std::min(text.find_first_not_of('u', at + 1), text.size()), 4);
    const bool ends_comment = is_any(digits, {"000a", "000A", "000d", "000D", "002a", "002A", "002f", "002F"});
    if (tree.has(leaf, kComment) ? ends_comment : is_any(digits, {"0022", "0027", "005c", "005C"})) return true;
  }
  return false;
}

void annotate(Tree& tree) {
  const bool reflects = tree.text().find("getDeclared") != std::string_view::npos;
  for (NodeId node = 1; node < tree.size(); ++node) {
    const std::string_view type = tree.type(node);
    if (tree.first_child(node) == kNoNode && hides_syntax(tree, node)) tree.mark(0, kVerbatim | kOpaque);
    if (tree.has(node, kFunction) && tree.child(node, "body") == kNoNode) tree.unmark(node, kFunction);
    if (type == "template_expression") tree.mark(0, kVerbatim | kOpaque);
    if (is_any(type, {"catch_clause", "finally_clause"}) && tree.has(tree.parent(node), kScope))
      tree.mark(node, kOutside);
    if (type == ";" && tree.has(tree.parent(node), kBlock)) tree.mark(node, kEmpty);
    // Reflection gives the names of parameters to code that was compiled to keep them.
    if (type == "identifier" && tree.text(node) == "getParameters" &&
        tree.type(tree.parent(node)) == "method_invocation" && reflects) {
      tree.mark(0, kOpaque);
    }
  }
}

}  // namespace

Language facts() {
  Language language;
  language.name = "java";
  language.extensions = {".java"};
  language.signs = {"public ", "private ", "protected ", "System.", "String ", "boolean ", "@Override"};
  language.grammar = tree_sitter_java();
  language.wrappers = {{"class Wrapper {", "\n}"}};
  language.reserved_words = split_list(
      "abstract assert boolean break byte case catch char class const continue default do double else enum exports "
      "extends false final finally float for goto if implements import instanceof int interface long module native new "
      "null open package permits private protected public record return sealed short static strictfp super switch "
      "synchronized this throw throws transient true try var void volatile when while with yield");
  for (const char* level : {"||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >> >>>", "+ -", "* / %"}) {
    language.precedence.push_back(split_list(level));
  }
  language.is_static = language.rejects_unreachable_code = true;
  language.lexis = Lexis::kJava;
  Forms& forms = language.forms;
  forms.dead_statements = {"int @1 = #;",
                           "long @1 = #;",
                           "double @1 = #;",
                           "int @1 = # + #;",
                           "boolean @1 = false;",
                           "int[] @1 = null;",
                           "if (false) {\n\tint @1 = #;\n}",
                           "for (int @1 = 0; @1 < 0; @1++) {}"};
  forms.negation = "!";
  forms.truth = "true";
  forms.falsehood = "false";
  forms.while_loop = "for (; $0;) $1";
  forms.no_statement = "{}";
  forms.upconversions = {{"int", "long"}, {"short", "int"}, {"float", "double"}};
  forms.opposites = {{"==", "!="}};
  forms.optional_braces = forms.merges_declarations = true;
  language.annotate = annotate;
  language.name_use = name_use;
  language.function_name = function_name;
  language.kind_of = kind_of;
  language.commutes = commutes;

  language.assign(kFunction | kClosure | kScope,
                  "method_declaration constructor_declaration compact_constructor_declaration");
  language.assign(kClosure | kScope, "lambda_expression");
  language.assign(kMembers | kClosure | kScope,
                  "class_body interface_body enum_body annotation_type_body record_declaration");
  language.assign(kScope,
                  "program block constructor_body switch_block for_statement enhanced_for_statement catch_clause "
                  "try_with_resources_statement");
  language.assign(kOwner,
                  "class_declaration interface_declaration enum_declaration record_declaration "
                  "annotation_type_declaration");
  language.assign(kDecorator, "annotation marker_annotation");
  language.assign(kName, "identifier type_identifier");
  language.assign(kComment, "line_comment block_comment");
  language.assign(kAtom, "string_literal character_literal");
  language.assign(kCompact,
                  "unary_expression update_expression type_arguments type_parameters method_reference annotation "
                  "marker_annotation");
  language.assign(kStatementList, "block constructor_body switch_block_statement_group");
  language.assign(kBlock, "block constructor_body");
  language.assign(kExpressionStatement, "expression_statement");
  language.assign(kDeclaration, "local_variable_declaration");
  language.assign(kHoisted,
                  "class_declaration record_declaration enum_declaration interface_declaration instanceof_expression");
  language.assign(kApart, "switch_label explicit_constructor_invocation");
  language.assign(kJump, "return_statement throw_statement break_statement continue_statement yield_statement");
  language.assign(kReturn, "return_statement");
  language.assign(kContinue, "continue_statement");
  language.assign(kIf, "if_statement");
  language.assign(kLoop, "for_statement enhanced_for_statement while_statement do_statement");
  language.assign(kWhile, "while_statement");
  language.assign(kFor, "for_statement");
  language.assign(kLabelled, "labeled_statement");
  language.assign(kHandler, "try_statement try_with_resources_statement");
  language.assign(kLiteral | kTight,
                  "decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal "
                  "decimal_floating_point_literal hex_floating_point_literal character_literal string_literal true "
                  "false null_literal");
  language.assign(kTight, "identifier this field_access array_access method_invocation parenthesized_expression");
  language.assign(kString, "string_literal");
  language.assign(kParentheses, "parenthesized_expression");
  language.assign(kUnary, "unary_expression");
  language.assign(kCast, "cast_expression");
  language.assign(kBinary, "binary_expression");
  language.assign(kConditional, "ternary_expression");
  language.assign(kAssignment, "assignment_expression update_expression");
  return language;
}

}  // namespace cognate::syntax::java
