#include "syntax/languages/all.h"
#include "syntax/languages/marks.h"

extern "C" const TSLanguage* tree_sitter_c_sharp();

namespace cognate::syntax::csharp {
namespace {

constexpr NameUse kFixedUse{.exposure = Exposure::kFixed};

/// The node that declares the name, or kNoNode.
NodeId declarer_of(const Tree& tree, NodeId name) {
  const NodeId parent = tree.parent(name);
  const std::string_view type = tree.type(parent);
  if (tree.type(name) == "implicit_parameter") return name;
  if (type == "foreach_statement") return tree.field(name) == "left" ? parent : kNoNode;
  if (tree.field(name) != "name") return kNoNode;
  const bool declares = type.ends_with("_pattern") || type.ends_with("parameter_list") ||
                        is_any(type, {"variable_declarator", "parameter", "catch_declaration", "declaration_expression",
                                      "parenthesized_variable_designation", "local_function_statement"});
  return declares ? parent : kNoNode;
}

/// The grammar can take `await a`, `F(a) = b`, `f(a * b)`, `f(a < b, c > d)` and `a is B ? c : d` for declarations.
bool may_be_misread(const Tree& tree, NodeId declarer) {
  const std::string_view kind = tree.type(declarer);
  if (kind == "tuple_pattern") {
    while (tree.type(declarer) == kind) declarer = tree.parent(declarer);
    return tree.type(declarer) == "variable_declarator" && tree.text(tree.parent(declarer) + 1) != "var";
  }
  const NodeId type = tree.child(kind == "variable_declarator" ? tree.parent(declarer) : declarer, "type");
  if (is_any(tree.text(type), {"await", "not", "and", "or", "when"})) return true;
  if (kind == "declaration_pattern") return is_any(tree.type(type), {"nullable_type", "pointer_type"});
  return kind == "declaration_expression" && tree.type(tree.previous_sibling(declarer)) != "out" &&
         is_any(tree.type(type), {"pointer_type", "generic_name", "qualified_name", "nullable_type"});
}

/// Whether only some builds have the declaration, or it lies in a clause of a query, which is a function of its own.
bool has_unsure_extent(const Tree& tree, NodeId name, NodeId scope) {
  for (NodeId node = tree.parent(name); node != scope; node = tree.parent(node)) {
    if (tree.type(node).starts_with("preproc_") || tree.type(node) == "query_expression") return true;
  }
  return false;
}

std::optional<NameUse> declaration(const Tree& tree, NodeId name, NodeId declarer) {
  const std::string_view type = tree.type(declarer);
  const bool is_function = type == "local_function_statement";
  NameUse use{.declares_in = tree.enclosing(is_function ? declarer : name, kScope)};
  // A label's variables belong to its section, and a statement's to the whole switch.
  if (tree.type(use.declares_in) == "switch_section") {
    NodeId part = name;
    while (tree.parent(part) != use.declares_in) part = tree.parent(part);
    if (tree.type(part).ends_with("_statement")) use.declares_in = tree.parent(use.declares_in);
  }
  if (use.declares_in == kNoNode) return std::nullopt;
  // The collection of a `foreach` cannot see the loop's variable.
  const bool in_head = tree.type(use.declares_in) == "foreach_statement" && name < tree.child(use.declares_in, "right");
  use.visible_from = in_head ? tree.child(use.declares_in, "body") : use.declares_in;
  use.uncertain = may_be_misread(tree, declarer) || has_unsure_extent(tree, name, use.declares_in);
  if (type == "parameter" || type.ends_with("parameter_list")) {
    // Callers name arguments, and frameworks bind the typed parameters of a lambda by name.
    const bool untyped = type == "parameter" && tree.child(declarer, "type") == kNoNode;
    use.exposure = untyped ? Exposure::kPrivate : Exposure::kParameter;
  }
  if (is_function) use.exposure = Exposure::kFixed;
  return use;
}

/// `new { a }` and `(a, b)` name their members after the variables.
bool names_member(const Tree& tree, NodeId name) {
  NodeId node = name;
  while (tree.type(tree.parent(node)) == "postfix_unary_expression") node = tree.parent(node);
  const NodeId parent = tree.parent(node);
  if (tree.type(parent) == "anonymous_object_creation_expression") return tree.type(tree.previous_sibling(node)) != "=";
  const NodeId tuple = tree.parent(parent);
  if (tree.type(tuple) != "tuple_expression" || tree.child(parent, "name") != kNoNode) return false;
  const NodeId around = tree.parent(tuple);
  const bool taken_apart = tree.type(around) == "assignment_expression" &&
                           tree.type(around + 1) == "tuple_expression" &&
                           tree.type(tree.parent(around)) == "expression_statement";
  return !taken_apart;
}

/// Whether it may be a type, a member or a label, though it stands where a variable could.
bool may_be_other(const Tree& tree, NodeId name) {
  const NodeId parent = tree.parent(name);
  const std::string_view type = tree.type(parent);
  if (is_any(tree.field(name), {"type", "returns", "qualifier", "alias"}) ||
      is_any(type, {"generic_name", "type_argument_list", "constant_pattern", "subpattern", "labeled_statement",
                    "goto_statement", "type_parameter_constraints_clause", "explicit_interface_specifier"})) {
    return true;
  }
  if (is_any(type, {"is_expression", "as_expression"})) return parent + 1 != name;
  NodeId head = name;
  while (tree.type(tree.parent(head)) == "member_access_expression") head = tree.parent(head);
  if (is_any(tree.type(tree.parent(head)), {"subpattern", "constant_pattern"})) return true;
  NodeId list = tree.parent(parent);
  while (tree.type(list).starts_with("preproc_")) list = tree.parent(list);
  return type == "assignment_expression" && parent + 1 == name && tree.type(list) == "initializer_expression";
}

/// The `a` of `new { a = 1 }`, `new B { a = 1 }` and `b with { a = 1 }`.
bool is_initialized_member(const Tree& tree, NodeId name) {
  if (tree.type(tree.next_code(name)) != "=") return false;
  const NodeId parent = tree.parent(name);
  return is_any(tree.type(parent), {"anonymous_object_creation_expression", "with_initializer"}) ||
         (tree.type(tree.parent(parent)) == "initializer_expression" &&
          tree.type(tree.parent(tree.parent(parent))).ends_with("object_creation_expression"));
}

bool is_range_variable(const Tree& tree, NodeId name) {
  const std::string_view next = tree.type(tree.next_code(name));
  const std::string_view type = tree.type(tree.parent(name));
  return is_any(type, {"query_expression", "join_into_clause"}) ||
         (is_any(type, {"from_clause", "join_clause", "let_clause"}) && is_any(next, {"in", "="}));
}

std::optional<NameUse> name_use(const Tree& tree, NodeId name) {
  if (!is_plain_name(tree.text(name))) return std::nullopt;
  if (is_range_variable(tree, name)) return NameUse{.uncertain = true};
  if (const NodeId declarer = declarer_of(tree, name); declarer != kNoNode) return declaration(tree, name, declarer);
  if (tree.field(name) == "name" || is_initialized_member(tree, name)) return std::nullopt;
  if (tree.is_inside(name, kOpaque) || names_member(tree, name) || may_be_other(tree, name)) return kFixedUse;
  return NameUse{};
}

NodeId function_name(const Tree& tree, NodeId function) {
  const NodeId symbol = tree.child(function, "operator");
  return symbol != kNoNode && !is_plain_name(tree.text(symbol)) ? symbol : tree.child(function, "name");
}

bool has_code(const Tree& tree, NodeId function) {
  for (const NodeId accessor : tree.children(tree.child(function, "accessors"))) {
    if (tree.child(accessor, "body") != kNoNode) return true;
  }
  return tree.child(function, "body") != kNoNode ||
         tree.type(tree.child(function, "value")) == "arrow_expression_clause" ||
         tree.type(tree.parent(tree.last_leaf(function))) == "preproc_if";
}

/// `#if` and its kin must each have a line to themselves.
void keep_line(Tree& tree, NodeId directive) {
  const size_t end = tree.text().find('\n', tree[directive].start);
  for (NodeId node = directive; node < tree.size(); ++node) {
    if (tree.first_child(node) != kNoNode) continue;
    if (tree[node].start < end || !tree.has(node, kComment)) tree.mark(node, kKeepsGap);
    if (tree[node].start >= end && !tree.has(node, kComment)) return;
  }
}

/// In a section that is switched off, the compiler looks for directives inside comments and strings too.
bool hides_directive(std::string_view token) {
  for (size_t at = token.find('\n'); at != std::string_view::npos; at = token.find('\n', at + 1)) {
    const std::string_view line = token.substr(std::min(token.find_first_not_of(" \t", at + 1), token.size()));
    if (line.starts_with("#if") || line.starts_with("#el") || line.starts_with("#endif")) return true;
  }
  return false;
}

/// `nameof`, and the guards that put an argument's text in their exception.
bool reads_text(const Tree& tree, NodeId call) {
  const NodeId function = tree.child(call, "function");
  return tree.text(function) == "nameof" || tree.text(tree.last_leaf(function)).starts_with("ThrowIf");
}

/// The variable of a statement that is the body of another ends with it.
bool is_embedded(const Tree& tree, NodeId node) {
  return tree.type(node).ends_with("_statement") && tree.type(tree.parent(node)).ends_with("_statement") &&
         !is_any(tree.type(tree.parent(node)), {"labeled_statement", "global_statement"});
}

void annotate_file(Tree& tree) {
  const auto has = [&](std::string_view part) { return mentions(tree.text(), part); };
  if (has("CallerLineNumber")) tree.mark(0, kVerbatim);
  // Expression trees keep the names of variables.
  if (has("Expression<") || has("Queryable") || has("Linq.Expressions")) tree.mark(0, kOpaque);
  // The grammar does not know these line breaks.
  if (has("CallerArgumentExpression") || has("\u0085") || has("\u2028") || has("\u2029")) {
    tree.mark(0, kVerbatim | kOpaque);
  }
}

void annotate(Tree& tree) {
  annotate_file(tree);
  NameSet doubted{"var", "await", "when", "and", "or", "not", "with", "nameof", "async", "scoped"};
  for (NodeId node = 1; node < tree.size(); ++node) {
    const std::string_view type = tree.type(node);
    const std::string_view text = tree.text(node);
    if (tree.has(node, kComment)) tree.trim(node);
    if (tree.has(node, kComment) && tree.is_inside(node, kVerbatim)) tree.mark(node, kDynamic);  // it may be text
    if (tree.has(node, kFunction) && !has_code(tree, node)) tree.unmark(node, kFunction);
    if (is_embedded(tree, node)) tree.mark(node, kScope);
    if (type == "invocation_expression" && reads_text(tree, node)) tree.mark(tree.child(node, "arguments"), kOpaque);
    if (type.starts_with('#')) keep_line(tree, node);
    // `a ? [b] : c` is not `a?[b]`.
    if (type == "?" && node + 1 < tree.size() && tree.text(node + 1).starts_with('[')) keep_gap_after(tree, node);
    if (tree.has(node, kName) && text.starts_with('@')) doubted.insert(text.substr(1));
    if (tree.has(node, kName) && mentions(text, "\\")) tree.mark(0, kOpaque);
    if (tree.first_child(node) == kNoNode && hides_directive(text)) tree.mark(0, kVerbatim | kOpaque);
  }
  doubt_names(tree, doubted);
  mark_descriptions(tree, {"///"});
}

}  // namespace

Language facts() {
  Language language;
  language.name = "csharp";
  language.aliases = {"c#"};
  language.extensions = {".cs"};
  language.signs = {"using System", "namespace ", "public ", "private ", "protected ", "internal ", "static "};
  language.was_plain_text = true;
  language.grammar = tree_sitter_c_sharp();
  language.wrappers = {{"class Wrapper {", "\n}"}};
  language.reserved_words = split_list(
      "abstract add alias allows and args as ascending async await base bool break by byte case catch char checked "
      "class const continue decimal default delegate descending do double dynamic else enum equals event explicit "
      "extension extern false field file finally fixed float for foreach from get global goto group if implicit in "
      "init int interface internal into is join let lock long managed method nameof namespace new nint not notnull "
      "nuint null object on operator or orderby out override param params partial private property protected public "
      "readonly record ref remove required return sbyte scoped sealed select set short sizeof stackalloc static string "
      "struct switch this throw true try type typeof typevar uint ulong unchecked unmanaged unsafe ushort using value "
      "var virtual void volatile when where while with yield");
  language.is_static = true;
  language.annotate = annotate;
  language.name_use = name_use;
  language.function_name = function_name;

  language.assign(kFunction | kClosure | kScope,
                  "method_declaration constructor_declaration destructor_declaration operator_declaration "
                  "conversion_operator_declaration local_function_statement property_declaration indexer_declaration "
                  "event_declaration");
  language.assign(kClosure | kScope, "lambda_expression anonymous_method_expression accessor_declaration");
  language.assign(kMembers | kScope, "declaration_list extension_body");
  language.assign(kScope,
                  "compilation_unit block switch_body switch_section switch_expression_arm for_statement "
                  "foreach_statement while_statement do_statement using_statement fixed_statement catch_clause");
  language.assign(kOwner,
                  "namespace_declaration file_scoped_namespace_declaration class_declaration struct_declaration "
                  "interface_declaration record_declaration");
  language.assign(kDecorator, "attribute_list");
  language.assign(kName | kAtom, "identifier implicit_parameter");
  language.assign(kComment, "comment");
  language.assign(kComment | kDirective,
                  "preproc_region preproc_endregion preproc_line preproc_pragma preproc_nullable preproc_error "
                  "preproc_warning preproc_define preproc_undef ignored_directive shebang_directive");
  language.assign(kAtom, "string_literal raw_string_literal character_literal string_content");
  language.assign(kVerbatim, "interpolated_string_expression");
  language.assign(kCompact,
                  "prefix_unary_expression postfix_unary_expression type_argument_list type_parameter_list "
                  "nullable_type pointer_type conditional_access_expression range_expression alias_qualified_name "
                  "member_access_expression typeof_expression default_expression");
  language.assign(kStatementList, "block declaration_list switch_body");
  language.assign(kConditional, "conditional_expression");
  language.assign(kBlock, "block switch_body");
  return language;
}

}  // namespace cognate::syntax::csharp
