#include "syntax/languages/all.h"
#include "syntax/languages/marks.h"
#include "syntax/languages/rust_macros.h"

extern "C" const TSLanguage* tree_sitter_rust();

namespace cognate::syntax::rust {
namespace {

/// The grammar gives these other node types inside a macro.
bool is_half_keyword(std::string_view name) {
  static const auto names =
      split_list("bool char default f32 f64 gen i8 i16 i32 i64 i128 isize raw str u8 u16 u32 u64 u128 union usize");
  return is_listed(name, names);
}

std::optional<NameUse> use_in_macro(const Tree& tree, NodeId name) {
  const std::string_view before = tree.type(tree.previous_sibling(name));
  const std::string_view after = tree.type(tree.next_sibling(name));
  if (is_any(before, {".", "::", "'"}) || is_any(after, {"::", "!"})) return std::nullopt;
  return NameUse{.exposure = after == "=" || tree.is_inside(name, kOpaque) ? Exposure::kFixed : Exposure::kPrivate};
}

/// The whole pattern in which the name binds a variable, or kNoNode.
NodeId pattern_around(const Tree& tree, NodeId name) {
  NodeId node = name;
  while (tree.type(tree.parent(node)).ends_with("_pattern") && tree.field(node) != "condition") {
    if (tree.field(node) == "type" || is_any(tree.type(tree.parent(node)), {"range_pattern", "generic_pattern"})) {
      return kNoNode;
    }
    node = tree.parent(node);
  }
  return tree.field(node) == "pattern" || tree.type(tree.parent(node)) == "closure_parameters" ? node : kNoNode;
}

/// A name in a pattern that can fail may be a constant from another file. It is taken for a variable only if it is
/// used.
bool is_used_later(const Tree& tree, NodeId name, NodeId scope) {
  for (NodeId node = name + 1; node < tree[scope].after; ++node) {
    if (tree.has(node, kName) && tree.text(node) == tree.text(name)) return true;
  }
  return false;
}

/// Variables of one name and one scope shadow each other, and are renamed as one.
std::optional<NameUse> declaration(const Tree& tree, NodeId name, NodeId pattern) {
  const NodeId owner = tree.parent(pattern);
  const std::string_view type = tree.type(owner);
  NameUse use{.declares_in = tree.enclosing(name, kScope), .visible_from = tree[owner].after};
  if (use.declares_in == kNoNode) return std::nullopt;
  if (is_any(type, {"parameter", "variadic_parameter", "closure_parameters", "for_expression"})) {
    const NodeId list = type.ends_with("parameter") ? tree.parent(owner) : owner;
    if (list != use.declares_in && tree.parent(list) != use.declares_in) return std::nullopt;  // in a function's type
    use.visible_from = tree.child(use.declares_in, "body");
  } else if (type == "match_arm") {
    use.visible_from = name;
  }
  // An attribute can take the declaration away.
  NodeId before = tree.previous_sibling(owner);
  while (tree.has(before, kComment)) before = tree.previous_sibling(before);
  const bool refutable = is_any(type, {"match_arm", "let_condition"}) || tree.child(owner, "alternative") != kNoNode;
  use.uncertain = tree.has(before, kDecorator) || tree.contains(pattern, kDecorator) ||
                  (refutable && !is_used_later(tree, name, use.declares_in));
  use.shorthand = tree.type(name) == "shorthand_field_identifier";
  if (use.shorthand && tree.parent(name) + 1 != name) use.exposure = Exposure::kFixed;  // after `ref` or `mut`
  return use;
}

std::optional<NameUse> name_use(const Tree& tree, NodeId name) {
  const std::string_view parent = tree.type(tree.parent(name));
  if (!is_plain_name(tree.text(name)) || is_half_keyword(tree.text(name))) return std::nullopt;
  if (tree.is_inside(name, kVerbatim) && parent.starts_with("token_")) return use_in_macro(tree, name);
  if (parent.starts_with("scoped_") || parent == "attribute" || tree.field(name) == "macro") return std::nullopt;
  if (const NodeId pattern = pattern_around(tree, name); pattern != kNoNode) return declaration(tree, name, pattern);
  if (tree.field(name) == "name") return std::nullopt;
  return NameUse{.shorthand = parent == "shorthand_field_initializer"};
}

NodeId function_name(const Tree& tree, NodeId function) { return tree.child(function, "name"); }

/// Of an `impl`: its type, without references, path and arguments.
NodeId owner_name(const Tree& tree, NodeId owner) {
  if (tree.type(owner) != "impl_item") return tree.child(owner, "name");
  for (NodeId type = tree.child(owner, "type");;) {
    NodeId inner = kNoNode;
    for (const char* field : {"type", "trait", "name"}) inner = std::max(inner, tree.child(type, field));
    if (inner == kNoNode) return type;
    type = inner;
  }
}

/// Adds the names of items that a pattern may mean, or that may hide a variable.
void find_items(Tree& tree, NodeId node, NameSet& names) {
  const std::string_view type = tree.type(node);
  const bool local = tree.is_inside(node, kClosure);
  if (is_any(type, {"const_item", "static_item", "struct_item", "enum_variant", "const_parameter"}) ||
      (local && is_any(type, {"function_item", "function_signature_item"}))) {
    names.insert(tree.text(tree.child(node, "name")));
  }
  if (type == "use_wildcard" && local) tree.mark(node, kDynamic);
  if (type != "use_declaration") return;
  for (NodeId part = node; part + 1 < tree[node].after; ++part) {
    if (tree.has(part, kName) && tree.type(part + 1) != "::") names.insert(tree.text(part));
  }
}

void annotate(Tree& tree) {
  NameSet doubted;
  for (NodeId node = 1; node < tree.size(); ++node) {
    const std::string_view type = tree.type(node);
    if (type == "line_comment" || type == "shebang") tree.trim(node);
    if (tree.has(node, kComment) && is_any(tree.text(node).substr(0, 3), {"//!", "/*!"})) tree.mark(node, kOutside);
    if (tree.has(node, kName) && tree.text(node).starts_with("r#")) doubted.insert(tree.text(node).substr(2));
    // The grammar reads `..=a` as an assignment to `..`.
    if (type == "=" && tree.type(node - 1) == "..") tree.mark(node, kKeepsGap);
    find_items(tree, node, doubted);
  }
  doubt_names(tree, doubted);
  annotate_macros(tree);
  mark_descriptions(tree, {"///", "//!", "/*!"});
}

}  // namespace

Language facts() {
  Language language;
  language.name = "rust";
  language.extensions = {".rs"};
  language.signs = {"fn "};
  language.was_plain_text = true;
  language.grammar = tree_sitter_rust();
  language.reserved_words = split_list(
      "abstract as async await become bool box break char const continue crate default do dyn else enum extern f32 f64 "
      "false final fn for gen i8 i16 i32 i64 i128 if impl in isize let loop macro macro_rules match mod move mut "
      "override priv pub raw ref return self static str struct super trait true try type typeof u8 u16 u32 u64 u128 "
      "union unsafe unsized use usize virtual where while yield");
  language.is_static = true;
  language.separator = "::";
  language.forms.snake_case = true;
  language.annotate = annotate;
  language.name_use = name_use;
  language.function_name = function_name;
  language.owner_name = owner_name;

  language.assign(kFunction, "function_item");
  language.assign(kClosure | kScope, "function_item closure_expression");
  language.assign(kScope, "source_file block if_expression while_expression for_expression match_arm");
  language.assign(kOutside, "else_clause");
  language.assign(kMembers, "declaration_list");
  language.assign(kOwner, "impl_item trait_item mod_item");
  language.assign(kDecorator, "attribute_item");
  language.assign(kName, "identifier shorthand_field_identifier");
  language.assign(kComment, "line_comment block_comment");
  language.assign(kComment | kDirective, "shebang");
  language.assign(kAtom, "string_literal raw_string_literal lifetime label");
  language.assign(kVerbatim, "token_tree macro_definition");
  language.assign(kCompact,
                  "unary_expression reference_expression try_expression range_expression range_pattern reference_type "
                  "reference_pattern pointer_type negative_literal scoped_identifier scoped_type_identifier "
                  "scoped_use_list use_wildcard generic_function generic_type_with_turbofish type_arguments "
                  "type_parameters closure_parameters self_parameter macro_invocation attribute_item "
                  "inner_attribute_item base_field_initializer removed_trait_bound visibility_modifier");
  language.assign(kStatementList, "source_file block declaration_list match_block");
  language.assign(kBlock, "block match_block");
  return language;
}

}  // namespace cognate::syntax::rust
