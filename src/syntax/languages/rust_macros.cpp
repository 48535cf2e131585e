#include "syntax/languages/rust_macros.h"

#include "syntax/languages/marks.h"

namespace cognate::syntax::rust {
namespace {

/// Those of the standard library that evaluate their arguments, and show their text only in the message of a panic.
bool is_standard_macro(std::string_view name) {
  static const auto names = split_list(
      "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne eprint eprintln format format_args "
      "matches panic print println todo unimplemented unreachable vec write writeln");
  return is_listed(name, names);
}

/// Whether the compiler itself handles the attribute. Any other may be a macro, which reads the item as it likes.
bool is_built_in(const Tree& tree, NodeId item) {
  static const auto words = split_list(
      "allow automatically_derived bench cfg clippy cold deny deprecated doc expect export_name forbid ignore inline "
      "link_section macro_export macro_use must_use no_mangle non_exhaustive path repr rustfmt should_panic "
      "target_feature test track_caller unsafe warn");
  static const auto derived = split_list("derive Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd");
  const std::vector<std::string_view> parts = words_of(tree.text(item));
  if (parts.empty() || is_listed(parts[0], words)) return true;
  return std::ranges::all_of(parts, [](std::string_view part) { return is_listed(part, derived); });
}

bool is_doc(std::string_view comment) {
  return is_any(comment.substr(0, 3), {"///", "//!", "/**", "/*!"}) && !is_any(comment.substr(0, 4), {"////", "/**/"});
}

class MacroReader {
 public:
  explicit MacroReader(Tree& tree) : tree_(tree) {}

  void run() {
    find_own_macros();
    for (NodeId node = 1; node < tree_.size(); ++node) {
      const std::string_view type = tree_.type(node);
      if (type == "attribute_item" && !is_built_in(tree_, node)) expose_item(node);
      if (type == "macro_definition" || (type == "token_tree" && !holds_expressions(node))) hide(node);
      if (node < hidden_until_ && tree_.is_inside(node, kFunction) && tree_.first_child(node) == kNoNode) {
        doubt_words(node);
      }
      if (type.ends_with("string_literal") && tree_.is_inside(node, kVerbatim)) read_format(node);
      if (tree_.has(node, kName) && tree_.type(node + 1 < tree_.size() ? node + 1 : kNoNode) == "!") {
        if (tree_.text(node) == "include") tree_.mark(node, kDynamic);
        if (tree_.text(node) == "line") tree_.mark(0, kVerbatim);
        if (tree_.text(node) == "column") tree_.mark(0, kVerbatim | kOpaque);
      }
    }
    doubt_names(tree_, doubted_);
  }

 private:
  /// A file may define or import a macro with a standard one's name.
  void find_own_macros() {
    for (NodeId node = 1; node < tree_.size(); ++node) {
      if (tree_.type(node) == "macro_definition") own_.insert(tree_.text(tree_.child(node, "name")));
      if (tree_.type(node) != "use_declaration") continue;
      const std::vector<std::string_view> path = words_of(tree_.text(tree_.child(node, "argument")));
      const bool standard = !path.empty() && is_any(path[0], {"std", "core", "alloc"}) && !is_listed("as", path);
      if (!standard) own_.insert(path.begin(), path.end());
    }
  }

  /// The doc comments and names of what a macro in an attribute gets.
  void expose_item(NodeId attribute) {
    const auto describes = [&](NodeId node) { return tree_.has(node, kComment | kDecorator); };
    NodeId first = attribute;
    while (first > exposed_until_ && describes(tree_.previous_sibling(first))) first = tree_.previous_sibling(first);
    NodeId item = attribute;
    while (describes(item)) item = tree_.next_sibling(item);
    if (item == kNoNode) return;
    tree_.mark(item, kOpaque);
    for (NodeId node = std::max(first, exposed_until_); node < tree_[item].after; ++node) {
      if (tree_.has(node, kComment) && is_doc(tree_.text(node))) tree_.mark(node, kDocstring);
    }
    exposed_until_ = std::max(exposed_until_, tree_[item].after);
    if (tree_.is_inside(item, kFunction)) hidden_until_ = std::max(hidden_until_, tree_[item].after);
  }

  /// Whether every word in it that is spelt like a variable, and follows no dot, is one.
  bool holds_expressions(NodeId tokens) const {
    const NodeId before = tree_.previous_sibling(tokens);
    if (tree_.type(tree_.parent(tokens)) == "attribute" || tree_.type(before) == "#") return false;
    const NodeId macro = tree_.type(before) == "!" ? tree_.previous_sibling(before) : kNoNode;
    if (tree_[tokens].parent == tree_.parent(macro) && tree_[macro].named) {
      const bool qualified = tree_.type(tree_.previous_sibling(macro)) == "::";
      if (qualified || !is_standard_macro(tree_.text(macro)) || own_.contains(tree_.text(macro))) return false;
    } else if (tree_.type(tokens + 1) == "{") {
      return false;  // it may name fields
    }
    for (const NodeId token : tree_.children(tokens)) {
      const std::string_view type = tree_.type(token);
      const std::string_view next = tree_.type(tree_.next_code(token));
      const bool starts_type = type == ":" || type == "->" || (type == "as" && next != "primitive_type") ||
                               (type == "::" && next.starts_with('<')) || (type.ends_with('>') && next == "::");
      if (starts_type || tree_.has(token, kComment) || tree_.has(tree_.next_sibling(token), kComment)) return false;
    }
    return true;
  }

  void hide(NodeId node) {
    tree_.mark(node, kOpaque);
    hidden_until_ = std::max(hidden_until_, tree_[node].after);
  }

  void doubt_words(NodeId token) {
    for (const std::string_view word : words_of(tree_.text(token))) {
      const size_t start = std::min(word.find_first_not_of('$'), word.size());
      doubted_.insert(word.substr(start, word.find('$', start) - start));
    }
  }

  /// `{name}` and `{:width$}` capture variables, even if escapes spell them.
  void read_format(NodeId string) {
    const std::string_view text = tree_.text(string);
    const bool continues = mentions(text, "\\\n") || mentions(text, "\\\r");
    if (mentions(text, "\\x6") || mentions(text, "\\x7") || mentions(text, "\\u{")) tree_.mark(string, kDynamic);
    for (std::string_view word : words_of(text)) {
      word.remove_prefix(std::min(word.find_first_not_of("0123456789"), word.size()));
      if (mentions(word, "$")) doubted_.insert(word.substr(0, word.find('$')));
    }
    for (size_t open = text.find('{'); open != std::string_view::npos;) {
      const size_t end = text.find_first_of("{}", open + 1);
      const std::string_view field = text.substr(open, end - open);
      if (mentions(field, "\\x") || (continues && mentions(field, "\\"))) tree_.mark(string, kDynamic);
      for (const std::string_view word : words_of(field.substr(0, field.find(':')))) doubted_.insert(word);
      open = text.find('{', end);
    }
  }

  Tree& tree_;
  NameSet own_;
  NameSet doubted_;
  NodeId hidden_until_ = 0;
  NodeId exposed_until_ = 0;
};

}  // namespace

void annotate_macros(Tree& tree) { MacroReader(tree).run(); }

}  // namespace cognate::syntax::rust
