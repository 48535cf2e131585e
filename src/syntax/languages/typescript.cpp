#include "syntax/languages/all.h"
#include "syntax/tree.h"

extern "C" const TSLanguage* tree_sitter_typescript();
extern "C" const TSLanguage* tree_sitter_tsx();

namespace cognate::syntax::typescript {
namespace {

/// `constructor(private a)` also declares a property.
bool declares_property(const Tree& tree, NodeId parameter) {
  return is_any(tree.type(parameter + 1), {"accessibility_modifier", "override_modifier", "readonly", "decorator"});
}

void annotate(Tree& tree) {
  default_language().annotate(tree);
  NodeId namespace_end = 0;
  for (NodeId node = 1; node < tree.size(); ++node) {
    const std::string_view type = tree.type(node);
    const std::string_view parent = tree.type(tree.parent(node));
    const std::string_view field = tree.field(node);
    // The blocks of a namespace share their variables, and the members of an enum see each other.
    if (is_any(type, {"internal_module", "module", "ambient_declaration"}) && tree[node].named) {
      namespace_end = std::max(namespace_end, tree[node].after);
    }
    const bool in_namespace = node < namespace_end && tree.has(node, kName) && !tree.is_inside(node, kFunction);
    const bool declared =
        field == "name" && (parent.starts_with("enum_") || parent.find("class") != std::string_view::npos ||
                            is_any(parent, {"function_signature", "index_signature"}));
    if (in_namespace || declared || parent == "nested_type_identifier") tree.mark(node, kUncertain);
    if (parent.ends_with("_parameter") && tree.has(node, kName)) {
      if (field == "name") tree.unmark(node, kName);  // the label of a tuple's element
      if (declares_property(tree, tree.parent(node))) tree.mark(node, kUncertain);
    }
    if (type == "decorator" && parent.ends_with("_parameter")) tree.mark(tree.enclosing(node, kFunction), kOpaque);
    // Overloads stand right before their function, `super()` comes first, and a comment may exempt the next line.
    if (type == "function_signature") tree.mark(tree.next_code(node), kApart);
    if (tree.has(node, kExpressionStatement) && tree.type(tree.first_leaf(node)) == "super") tree.mark(node, kApart);
    if (tree.has(node, kComment) && tree.has(node, kDirective)) tree.mark(tree.parent(node), kVerbatim);
  }
}

/// Other rewrites of expressions change the types that the compiler infers, and `a < b, c > (d)` is a call.
Language dialect(std::string_view name, const TSLanguage* grammar) {
  Language language = javascript::shared_facts(name, grammar);
  language.annotate = annotate;
  language.precedence.clear();
  language.forms.opposites.clear();
  for (const std::string_view word : split_list(
           "abstract any asserts bigint boolean declare global infer is keyof module namespace never number object "
           "override readonly require satisfies string symbol type unique unknown")) {
    language.reserved_words.push_back(word);
  }
  language.assign(kScope,
                  "function_signature function_type constructor_type method_signature abstract_method_signature "
                  "call_signature construct_signature");
  language.assign(kOwner, "abstract_class_declaration internal_module");
  language.assign(kVerbatim, "template_literal_type");
  language.assign(kCompact, "type_arguments type_parameters non_null_expression");
  language.assign(kUnterminated, "type_alias_declaration");
  language.assign(kHoisted,
                  "abstract_class_declaration enum_declaration interface_declaration type_alias_declaration "
                  "function_signature");
  return language;
}

}  // namespace

Language facts() {
  Language language = dialect("typescript", tree_sitter_typescript());
  language.aliases = {"ts"};
  language.extensions = {".ts", ".mts", ".cts"};
  language.signs = {"function", "=>", ": number", ": string"};
  language.relative = "tsx";
  return language;
}

Language tsx_facts() {
  Language language = dialect("tsx", tree_sitter_tsx());
  language.extensions = {".tsx"};
  language.assign(kVerbatim, "jsx_element jsx_self_closing_element");
  return language;
}

}  // namespace cognate::syntax::typescript
