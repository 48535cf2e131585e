#include "base/text.h"
#include "syntax/languages/all.h"
#include "syntax/languages/marks.h"
#include "syntax/outline/doc_text.h"
#include "syntax/shapes.h"

extern "C" const TSLanguage* tree_sitter_php();

namespace cognate::syntax::php {
namespace {

/// Variables that PHP itself sets, apart from those that do not start with a small letter.
bool is_predefined(std::string_view name) {
  return is_any(name, {"this", "argc", "argv", "http_response_header", "php_errormsg"});
}

/// A variable belongs to its whole function. Closures take theirs by name, so all in one function are renamed as one.
std::optional<NameUse> name_use(const Tree& tree, NodeId name) {
  const NodeId variable = tree.parent(name);
  if (tree.type(variable) != "variable_name" || !is_plain_name(tree.text(name)) || is_predefined(tree.text(name))) {
    return std::nullopt;
  }
  const NodeId owner = tree.parent(tree.type(tree.parent(variable)) == "by_ref" ? tree.parent(variable) : variable);
  const std::string_view type = tree.type(owner);
  const bool named = tree.field(variable) == "name" || tree.field(tree.parent(variable)) == "name";
  if (tree.field(variable) == "name" && is_any(type, {"property_element", "scoped_property_access_expression"})) {
    return std::nullopt;
  }
  NameUse use{.declares_in = std::max(tree.enclosing(name, kScope), 0)};
  if (named && is_any(type, {"simple_parameter", "variadic_parameter"})) use.exposure = Exposure::kParameter;
  const bool from_outside = type == "anonymous_function_use_clause" && tree.parent(owner) == use.declares_in;
  if (from_outside ||
      is_any(type, {"global_declaration", "static_variable_declaration", "property_promotion_parameter"}) ||
      (tree.text(name) == "value" && tree.type(use.declares_in) == "property_hook")) {
    use.exposure = Exposure::kFixed;
  }
  return use;
}

NodeId function_name(const Tree& tree, NodeId function) {
  if (tree.type(function) != "anonymous_function") return tree.child(function, "name");
  const NodeId target = tree.field(function) == "right" ? tree.child(tree.parent(function), "left") : kNoNode;
  return tree.type(target) == "variable_name" ? tree.last_leaf(target) : kNoNode;
}

bool reaches_variables(std::string_view function) {
  return is_any(lower_case(function), {"compact", "extract", "get_defined_vars", "eval", "parse_str", "mb_parse_str"});
}

void annotate_name(Tree& tree, NodeId name) {
  const NodeId whole =
      is_any(tree.type(tree.parent(name)), {"qualified_name", "relative_name"}) ? tree.parent(name) : name;
  const std::string lower = lower_case(tree.text(name));
  if (reaches_variables(lower)) {
    if (tree.field(whole) == "function") tree.mark(name, kDynamic);
    if (tree.type(tree.parent(whole)) == "namespace_use_clause") tree.mark(0, kOpaque);  // it may get another name
  }
  if (lower == "__line__") tree.mark(0, kVerbatim);
  if (lower == "__halt_compiler") tree.mark(0, kVerbatim | kOpaque);
  if (tree.type(whole) == "name" && tree.type(tree.parent(name)) == "variable_name") tree.mark(name, kKeepsGap);
}

/// Whether a piece of a string has a variable that the grammar missed.
bool hides_variable(std::string_view text) {
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    if (text[at] == '$' && is_plain_name(text.substr(at + 1, 1))) return true;
    if (text[at] == '\\') ++at;
  }
  return false;
}

/// Doctrine and its kin read tags with capitals, and PHPUnit reads these.
bool has_annotation(std::string_view comment) {
  for (size_t at = comment.find('@'); at != std::string_view::npos; at = comment.find('@', at + 1)) {
    const std::string_view tag = comment.substr(at + 1);
    if (!tag.empty() && tag[0] >= 'A' && tag[0] <= 'Z') return true;
    for (const char* known : {"test", "dataProvider", "depends", "before", "after", "requires", "expectedException"}) {
      if (tag.starts_with(known)) return true;
    }
  }
  return false;
}

void annotate_comment(Tree& tree, NodeId comment, bool reflects) {
  tree.trim(comment);
  const std::string_view text = tree.text(comment);
  if (text.starts_with("/**") && (reflects || has_annotation(text))) tree.mark(comment, kDocstring);
  // `?>` ends such a comment, also where the grammar reads on.
  if (!text.starts_with("/*") && mentions(text, "?>")) tree.mark(0, kVerbatim | kOpaque);
  if (tree.is_inside(comment, kVerbatim)) tree.mark(0, kVerbatim | kOpaque);  // it may be the text of a string
}

/// All white space next to a tag is either output or needed.
void annotate_tags(Tree& tree, NodeId node) {
  const std::string_view text = tree.text(node);
  tree.mark(node, kKeepsGap);
  keep_gap_after(tree, node);
  // Whether a short tag starts code depends on a setting.
  if (text.ends_with("<?")) tree.mark(0, kVerbatim | kOpaque);
  // At the end of a file, the grammar takes text that starts with `//` for a comment.
  if (text.ends_with("?>") && !is_blank(tree.text().substr(tree[node].end))) tree.mark(0, kVerbatim | kOpaque);
}

/// Whether a line before its last starts with its label, and so ends it.
bool ends_early(std::string_view heredoc) {
  const std::vector<std::string_view> words = words_of(heredoc);
  for (size_t i = 1; i + 1 < words.size(); ++i) {
    if (words[i] == words[0] && is_first_on_line(heredoc, words[i].data() - heredoc.data())) return true;
  }
  return false;
}

void annotate_heredoc(Tree& tree, NodeId heredoc) {
  if (ends_early(tree.text(heredoc))) tree.mark(0, kVerbatim | kOpaque);  // the grammar took code for its text
  // Before PHP 7.3, only a semicolon may follow the label on its line.
  keep_gap_after(tree, heredoc);
  if (const NodeId next = next_token(tree, heredoc); next != kNoNode) keep_gap_after(tree, next);
}

void annotate(Tree& tree) {
  const bool reflects = mentions(tree.text(), "getDocComment");
  for (NodeId node = 1; node < tree.size(); ++node) {
    const std::string_view type = tree.type(node);
    const std::string_view text = tree.text(node);
    if (type == "name") annotate_name(tree, node);
    if (type == "comment") annotate_comment(tree, node, reflects);
    if (is_any(type, {"php_tag", "text", "text_interpolation"})) annotate_tags(tree, node);
    if (type == "method_declaration" && tree.child(node, "body") == kNoNode) tree.unmark(node, kFunction);
    if (type == "anonymous_function" && tree.enclosing(node, kScope) <= 0) tree.mark(node, kScope);
    if (type == "string_content" && hides_variable(text)) tree.mark(node, kDynamic);
    if (type.ends_with("string") && tree[node].named && is_plain_string(text) && !mentions(text, "$")) {
      tree.mark(node, kAtom | kString);
    }
    if (is_any(type, {"heredoc", "nowdoc"})) annotate_heredoc(tree, node);
  }
}

}  // namespace

Language facts() {
  Language language;
  language.name = "php";
  language.extensions = {".php"};
  language.signs = {"<?php", "$this->", "function "};
  language.was_plain_text = true;
  language.opening_tag = "<?";
  language.grammar = tree_sitter_php();
  language.wrappers = {{"<?php ", ""}, {"<?php class Wrapper {", "\n}"}, {"<?php ", "\n;"}};
  language.reserved_words = split_list("argc argv http_response_header php_errormsg this value");
  language.separator = "::";
  language.namespace_separator = "\\";
  language.forms.either_quote = true;
  language.annotate = annotate;
  language.name_use = name_use;
  language.function_name = function_name;

  language.assign(kFunction | kClosure, "function_definition method_declaration anonymous_function");
  language.assign(kScope, "program function_definition method_declaration property_hook");
  language.assign(kMembers, "declaration_list enum_declaration_list");
  language.assign(kOwner,
                  "namespace_definition class_declaration interface_declaration trait_declaration enum_declaration");
  language.assign(kDecorator, "attribute_list");
  language.assign(kName, "name");
  language.assign(kDynamic,
                  "dynamic_variable_name include_expression include_once_expression require_expression "
                  "require_once_expression");
  language.assign(kComment, "comment");
  language.assign(kAtom, "string nowdoc string_content text text_interpolation visibility_modifier");
  language.assign(kVerbatim,
                  "encapsed_string heredoc shell_command_expression dynamic_variable_name qualified_name "
                  "relative_name namespace_name");
  language.assign(kCompact,
                  "unary_op_expression update_expression error_suppression_expression member_access_expression "
                  "nullsafe_member_access_expression member_call_expression nullsafe_member_call_expression "
                  "scoped_call_expression scoped_property_access_expression class_constant_access_expression "
                  "optional_type union_type by_ref variadic_unpacking variadic_parameter attribute_group "
                  "array_creation_expression");
  language.assign(kStatementList, "program compound_statement declaration_list enum_declaration_list");
  language.assign(kConditional, "conditional_expression");
  language.assign(kBlock, "compound_statement");
  return language;
}

}  // namespace cognate::syntax::php
