#include <set>

#include "syntax/languages/all.h"
#include "syntax/languages/javascript_names.h"
#include "syntax/shapes.h"

extern "C" const TSLanguage* tree_sitter_javascript();

namespace cognate::syntax::javascript {
namespace {

/// Whether the node is only read, in a place where a prefix operator may stand.
bool is_plain_value(const Tree& tree, NodeId node) {
  const std::string_view parent = tree.type(tree.parent(node));
  if (parent == "binary_expression") return tree.type(tree.next_code(node)) != "**";
  return is_any(parent, {"arguments", "array", "return_statement", "ternary_expression"}) ||
         tree[node].field == "right" || (tree[node].field == "value" && parent != "pair_pattern");
}

std::string short_form(const Tree& tree, NodeId node) {
  const std::string_view type = tree.type(node);
  if (type == "string") return std::string(tree[node].field == "key" ? quoted_word(tree, node) : "");
  if (type == "subscript_expression") {
    const std::string_view word = quoted_word(tree, tree.child(node, "index"));
    return word.empty() || tree.type(tree.next_code(node + 1)) != "[" ? "" : "$0." + std::string(word);
  }
  if (!tree.has(node, kLiteral) || !is_plain_value(tree, node)) return "";
  return type == "true" ? "!0" : type == "false" ? "!1" : "void 0";
}

Kind kind_of(const Tree& tree, NodeId node, std::span<const Kind> kinds) {
  const std::string_view type = tree.type(node);
  if (tree.has(node, kLiteral)) {
    if (type == "number") return tree.text(node).back() == 'n' ? Kind::kUnknown : Kind::kNumber;
    if (type == "string") return Kind::kString;
    return type == "true" || type == "false"   ? Kind::kBoolean
           : tree.first_child(node) == kNoNode ? Kind::kNull
                                               : Kind::kUnknown;
  }
  if (type == "unary_expression" || type == "update_expression") {
    const std::string_view operation = tree.type(tree.child(node, "operator"));
    if (operation == "!") return Kind::kBoolean;
    if (operation == "typeof") return Kind::kString;
    const bool number = kinds[tree.child(node, "argument")] == Kind::kNumber && !is_word_part(operation[0]);
    return number ? Kind::kNumber : Kind::kUnknown;
  }
  if (type != "binary_expression" && type != "augmented_assignment_expression") return Kind::kUnknown;
  std::string_view operation = tree.type(tree.next_code(node + 1));
  if (is_comparison(operation)) return Kind::kBoolean;
  if (operation.ends_with('=')) operation.remove_suffix(1);
  const Kind left = kinds[node + 1];
  const Kind right = kinds[tree.child(node, "right")];
  if (operation == "+") {
    if (left == Kind::kString || right == Kind::kString) return Kind::kString;
    return left == Kind::kNumber && right == Kind::kNumber ? left : Kind::kUnknown;
  }
  // With one number, the result is no BigInt.
  const bool number = is_any(operation, {"-", "*", "/", "%", "**", "&", "|", "^", "<<", ">>", ">>>"}) &&
                      (left == Kind::kNumber || right == Kind::kNumber);
  return number ? Kind::kNumber : Kind::kUnknown;
}

bool commutes(std::string_view operation, Kind left, Kind right) {
  if (is_any(operation, {"==", "!=", "===", "!=="})) return true;
  if (operation == "+") return left == Kind::kNumber && right == Kind::kNumber;
  // Two objects would have their `valueOf` called in the other order.
  return (is_comparison(operation) || is_any(operation, {"*", "&", "|", "^"})) &&
         (left != Kind::kUnknown || right != Kind::kUnknown);
}

/// Whether an engine might put a semicolon elsewhere than the grammar did.
bool is_semicolon_in_doubt(const Tree& tree, NodeId node) {
  const bool unterminated = tree.has(node, kUnterminated);
  const bool restricted =
      !tree[node].named && is_any(tree[node].type, {"return", "break", "continue", "yield", "async"});
  const bool postfix = tree[node].field == "argument" && tree.has(tree.parent(node), kAssignment);
  if (!unterminated && !restricted && !postfix) return false;
  const NodeId next = next_token(tree, node);
  if (next == kNoNode || tree.text(next).empty()) return false;
  const std::string_view text = tree.text(next);
  const bool broken = has_line_break(tree.text().substr(tree[node].end, tree[next].start - tree[node].end));
  if (!unterminated) return broken && text != ";" && next < tree[tree.parent(node)].after;
  if (is_any(text, {"}", ";"})) return false;
  if (!broken) return tree.type(node) != "do_statement";
  return (std::string_view("([`+-*/%.,?:<>=&|^").find(text[0]) != std::string_view::npos &&
          !is_any(text, {"++", "--"})) ||
         is_any(text, {"in", "instanceof", "!=", "!=="});
}

/// In JSX, the grammar takes `&` only as the start of an entity.
std::vector<uint32_t> hazards(std::string_view source) {
  std::vector<uint32_t> offsets;
  if (source.find("</") == std::string_view::npos && source.find("/>") == std::string_view::npos) return offsets;
  for (size_t at = source.find('&'); at != std::string_view::npos; at = source.find('&', at + 1)) offsets.push_back(at);
  return offsets;
}

/// Whether the grammar read a block or a declaration as an expression, or ended an arrow function too early or too
/// late.
bool is_misread(const Tree& tree, NodeId node) {
  const NodeId parent = tree.parent(node);
  if (tree.type(node) == "arrow_function" && parent + 1 == node && tree.type(parent).ends_with("_expression")) {
    return tree.type(parent) != "sequence_expression";
  }
  if (!tree.has(node, kExpressionStatement) && (tree.field(node) != "body" || tree.has(node, kBlock))) return false;
  const NodeId first = tree.parent(tree.first_leaf(node));
  return tree.type(first) == "object" ||
         (tree.has(node, kExpressionStatement) && tree.has(first, kScope) && tree.child(first, "name") != kNoNode);
}

bool is_directive_comment(std::string_view text) {
  return text.starts_with("//#") || text.starts_with("/// <") || text.starts_with("#!") ||
         text.find("@jsx") != std::string_view::npos || text.find("@ts-") != std::string_view::npos;
}

void annotate_name(Tree& tree, NodeId node) {
  const std::string_view text = tree.text(node);
  const NodeId parent = tree.parent(node);
  if (text == "eval") tree.mark(node, kDynamic);
  // A name with a \u escape is another spelling of some name.
  if (text.find('\\') != std::string_view::npos) tree.mark(0, kOpaque);
  if (text == "arguments") {  // through which the parameters can be assigned
    NodeId function = tree.enclosing(node, kFunction);
    while (tree.type(function) == "arrow_function") function = tree.enclosing(function, kFunction);
    tree.mark(tree.child(function, "parameters"), kAliased);
    if (tree.text(tree.child(parent, "property")) == "callee") tree.mark(node, kDynamic);  // it shows the name
  }
  if (tree[node].field == "name" && is_function_declaration(tree.type(parent))) tree.mark(node, kOutside);
}

/// Leaves alone the functions whose text the program is seen to ask for.
void keep_printed_functions(Tree& tree) {
  if (tree.text().find("String") == std::string_view::npos) return;
  std::set<std::string_view> printed;
  for (NodeId node = 1; node < tree.size(); ++node) {
    NodeId subject = kNoNode;
    if (tree.field(node) == "property" && tree.text(node) == "toString") subject = tree.parent(node) + 1;
    if (tree.field(node) == "function" && tree.text(node) == "String") subject = tree.only_child(tree.next_code(node));
    if (tree.has(unwrap(tree, subject), kFunction)) tree.mark(subject, kVerbatim | kOpaque);
    if (tree.has(subject, kName)) printed.insert(tree.text(subject));
  }
  for (NodeId node = 1; node < tree.size() && !printed.empty(); ++node) {
    if (tree.has(node, kFunction) && printed.contains(tree.text(function_name(tree, node))))
      tree.mark(node, kVerbatim | kOpaque);
  }
}

void annotate(Tree& tree) {
  keep_printed_functions(tree);
  bool undefined_is_plain = !tree.contains(0, kDynamic);
  for (NodeId node = 1; node < tree.size(); ++node) {
    const std::string_view type = tree[node].type;
    const NodeId parent = tree.parent(node);
    if (tree.has(node, kName)) annotate_name(tree, node);
    if (tree.has(node, kName) || type == "undefined") {
      undefined_is_plain &= tree.text(node) != "eval" && (tree.text(node) != "undefined" || is_plain_value(tree, node));
    }
    if (tree.has(node, kComment) && is_directive_comment(tree.text(node))) tree.mark(node, kDirective);
    if (tree.has(node, kUnterminated) &&
        (tree.text(node).ends_with(';') || (tree.has(parent, kFor) && tree[node].field != "body"))) {
      tree.unmark(node, kUnterminated);
    }
    if (is_misread(tree, node)) tree.mark(0, kVerbatim | kOpaque);
    if (type == "html_comment" || is_semicolon_in_doubt(tree, node)) tree.mark(0, kVerbatim);
    if (tree[node].field == "decorator" && tree.has(parent, kScope)) tree.mark(node, kOutside);
    if (type == "computed_property_name" && tree.has(parent, kFunction)) tree.mark(node, kOutside);
    if (is_any(type, {"array", "object"}) && tree[node].after == node + 3) tree.mark(node, kLiteral);
    // "use strict" counts only at the start of a body; a lone `;` may be what ends the statement before it.
    if (tree.has(node, kExpressionStatement) && tree.has(node + 1, kString)) tree.mark(node, kDirective | kApart);
    if (tree[node].field == "value" && tree.has(parent, kStatementList)) tree.mark(node, kApart);
    if (tree.has(node, kBlock) && (!tree.has(parent, kFunction) || is_function_declaration(tree.type(parent)))) {
      tree.mark(tree.last_leaf(node), kClosing);
    }
  }
  for (NodeId node = 1; !undefined_is_plain && node < tree.size(); ++node) {
    if (tree.type(node) == "undefined") tree.unmark(node, kLiteral);
  }
}

}  // namespace

Language shared_facts(std::string_view name, const TSLanguage* grammar) {
  Language language;
  language.name = name;
  language.grammar = grammar;
  language.wrappers = {{"(class {", "\n})"}, {"({", "\n})"}};
  language.reserved_words = split_list(
      "arguments as async await break case catch class const continue debugger default delete do else enum eval export "
      "extends false finally for from function get if implements import in instanceof interface let new null of "
      "package private protected public return set static super switch this throw true try typeof undefined using var "
      "void while with yield");
  for (const char* level :
       {"?? ||", "&&", "|", "^", "&", "== != === !==", "< <= > >= in instanceof", "<< >> >>>", "+ -", "* / %", "**"}) {
    language.precedence.push_back(split_list(level));
  }
  language.awkward_starts = split_list("{ function class let async await");
  language.line_breaks = LineBreaks::kMayEndStatements;
  language.lexis = Lexis::kJavaScript;
  language.joined_comment = "//";
  Forms& forms = language.forms;
  forms.dead_statements = {"var @1;",
                           "var @1 = #;",
                           "var @1 = null;",
                           "var @1 = [];",
                           "var @1 = {};",
                           "var @1 = \"\";",
                           "var @1 = false;",
                           "let @1 = #;",
                           "const @1 = # + #;",
                           "if (false) {\n\tvar @1 = #;\n}",
                           "for (var @1 = 0; @1 < 0; @1++) {}"};
  forms.indent = "  ";
  forms.negation = "!";
  forms.truth = "true";
  forms.falsehood = "false";
  forms.while_loop = "for (; $0;) $1";
  forms.upconversions = {{"true", "1"}, {"false", "0"}};
  forms.opposites = {{"==", "!="}, {"===", "!=="}};
  forms.either_quote = forms.optional_braces = forms.merges_declarations = true;
  language.annotate = annotate;
  language.name_use = name_use;
  language.function_name = function_name;
  language.owner_name = owner_name;
  language.hazards = hazards;

  language.assign(kFunction | kClosure | kScope,
                  "function_declaration generator_function_declaration function_expression generator_function "
                  "arrow_function method_definition");
  language.assign(kClosure, "class_body");
  language.assign(kOwner, "class_declaration class object function_expression generator_function arrow_function");
  language.assign(kDecorator, "decorator");
  language.assign(kScope, "program statement_block switch_body for_statement for_in_statement catch_clause class");
  language.assign(kName, "identifier shorthand_property_identifier shorthand_property_identifier_pattern");
  language.assign(kComment, "comment html_comment hash_bang_line");
  language.assign(kAtom, "string regex optional_chain");
  language.assign(kVerbatim, "template_string");
  language.assign(kCompact, "unary_expression update_expression spread_element rest_pattern decorator");
  language.assign(kDynamic, "with_statement");
  language.assign(kStatementList, "program statement_block switch_case switch_default");
  language.assign(kBlock, "statement_block");
  language.assign(kUnterminated,
                  "expression_statement variable_declaration lexical_declaration return_statement throw_statement "
                  "break_statement continue_statement do_statement debugger_statement import_statement");
  language.assign(kExpressionStatement, "expression_statement");
  language.assign(kDeclaration, "variable_declaration lexical_declaration");
  language.assign(kHoisted,
                  "function_declaration generator_function_declaration class_declaration import_statement "
                  "export_statement");
  language.assign(kEmpty | kApart, "empty_statement");
  language.assign(kJump, "return_statement throw_statement break_statement continue_statement");
  language.assign(kReturn, "return_statement");
  language.assign(kContinue, "continue_statement");
  language.assign(kIf, "if_statement");
  language.assign(kElse, "else_clause");
  language.assign(kLoop, "for_statement for_in_statement while_statement do_statement");
  language.assign(kWhile, "while_statement");
  language.assign(kFor, "for_statement");
  language.assign(kLabelled, "labeled_statement");
  language.assign(kHandler, "try_statement");
  language.assign(kLiteral | kTight, "number string true false null undefined");
  language.assign(kTight,
                  "identifier this member_expression subscript_expression call_expression parenthesized_expression "
                  "array regex template_string");
  language.assign(kString, "string");
  language.assign(kParentheses, "parenthesized_expression");
  language.assign(kUnary, "unary_expression await_expression");
  language.assign(kBinary, "binary_expression");
  language.assign(kConditional, "ternary_expression");
  language.assign(kAssignment, "assignment_expression augmented_assignment_expression update_expression");
  return language;
}

Language facts() {
  Language language = shared_facts("javascript", tree_sitter_javascript());
  language.aliases = {"js", "jsx"};
  language.extensions = {".js", ".mjs", ".cjs", ".jsx"};
  language.signs = {"function", "=>", "var ", "let ", "this."};
  language.superset = "tsx";
  language.forms.no_statement = "{}";
  language.forms.conditional_return = "return $0 ? $1 : $2;";
  language.forms.named_function = "const @1 = $.;";
  language.forms.any_expression_is_a_statement = true;
  language.kind_of = kind_of;
  language.commutes = commutes;
  language.short_form = short_form;
  language.assign(kVerbatim, "jsx_element jsx_self_closing_element");
  language.assign(kAbbreviable, "true false undefined string subscript_expression");
  language.assign(kHoisted | kHandler, "using_declaration");
  return language;
}

}  // namespace cognate::syntax::javascript
