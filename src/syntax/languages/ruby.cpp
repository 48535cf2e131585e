#include "base/text.h"
#include "syntax/languages/all.h"
#include "syntax/languages/marks.h"
#include "syntax/languages/ruby_names.h"
#include "syntax/shapes.h"

extern "C" const TSLanguage* tree_sitter_ruby();

namespace cognate::syntax::ruby {
namespace {

NodeId function_name(const Tree& tree, NodeId function) { return tree.child(function, "name"); }

bool starts_operand(std::string_view text) {
  return !text.empty() && (is_word_part(text[0]) || mentions("(@\"'", text.substr(0, 1))) && !text.starts_with("begin");
}

/// Whether the token is an operator that reads the same with spaces on both sides as with none.
bool is_loose_operator(const Tree& tree, NodeId token) {
  static const auto operators = split_list("= += -= *= ||= => + - * / == != < <= > >= && ||");
  static const auto operands = split_list("identifier constant instance_variable integer float string \" ) ]");
  if (token < 1 || token + 1 >= tree.size() || !is_listed(tree.type(token), operators) ||
      !is_any(tree.type(tree.parent(token)), {"binary", "assignment", "operator_assignment", "pair"})) {
    return false;
  }
  const std::string_view left = tree.text(token - 1);
  const std::string_view before = gap_before(tree, token);
  const std::string_view after = gap_before(tree, token + 1);
  return is_listed(tree.type(token - 1), operands) && !left.ends_with('?') && !left.ends_with('!') &&
         starts_operand(tree.text(token + 1)) && before == after && is_any(before, {"", " "});
}

/// A space can turn an operator into the start of an argument, so most within a line must stay as they are.
bool may_respace(const Tree& tree, NodeId previous, NodeId token) {
  const std::string_view left = tree.text(previous);
  const std::string_view right = tree.text(token);
  const std::string_view gap = gap_before(tree, token);
  if (has_line_break(gap) || tree.has(token, kComment)) return !(left == "," && tree[previous].named);  // `in a,`
  if (left.empty() || right.empty()) return false;
  const bool two_words =
      !gap.empty() && is_word_part(left.back()) && starts_operand(right) && !mentions("(@", right.substr(0, 1));
  return two_words || (tree.type(previous) == "," && starts_operand(right)) || is_loose_operator(tree, previous) ||
         is_loose_operator(tree, token);
}

/// Which keywords indent the lines after them.
Traits indentation_of(const Tree& tree, NodeId keyword) {
  const NodeId parent = tree.parent(keyword);
  const std::string_view type = tree.type(parent);
  if (tree.type(keyword) == "end") return kCloses;
  if (parent + 1 != keyword) return 0;
  if (is_any(type, {"else", "elsif", "when", "in_clause", "rescue", "ensure"})) return kCloses | kOpens;
  if (tree.has(parent, kFunction)) {
    const NodeId last = tree.last_leaf(parent);
    return tree.type(last) == "end" && tree.parent(last) == parent ? Traits{kOpens} : 0;
  }
  const bool opens = is_any(type, {"class", "singleton_class", "module", "begin", "if", "unless", "while", "until",
                                   "for", "case", "case_match", "do_block"});
  return opens ? Traits{kOpens} : 0;
}

void annotate_comment(Tree& tree, NodeId comment, bool leads) {
  tree.trim(comment);
  const std::string_view text = tree.text(comment);
  if (text.starts_with("=begin")) {
    tree.mark(comment, kUnindented);
    // The grammar finds both ends anywhere in a line.
    const std::string_view before = tree.text().substr(0, tree[comment].start);
    if (!(before.empty() || before.ends_with('\n')) || !text.substr(text.rfind('\n') + 1).starts_with("=end")) {
      tree.mark(0, kVerbatim | kOpaque);
    }
    return;
  }
  std::string lower = lower_case(text);
  std::ranges::replace(lower, '-', '_');
  const bool by_line = leads && (text.starts_with("#!") || mentions(lower, "coding"));
  if (by_line || mentions(lower, "frozen_string_literal") || mentions(lower, "shareable_constant_value") ||
      mentions(lower, "warn_indent:")) {
    tree.mark(comment, kDirective);
  }
  // These count only in the first two lines, so they must not move up.
  for (NodeId earlier = comment - 1; by_line && earlier > 0 && !tree.has(earlier, kKeepsGap); --earlier) {
    tree.mark(earlier, kKeepsGap);
  }
}

void annotate_layout(Tree& tree) {
  int open_heredocs = 0;
  bool leads = true;
  for (NodeId node = 1, previous = kNoNode; node < tree.size(); ++node) {
    if (tree.first_child(node) != kNoNode || tree.text(node).empty()) continue;
    const std::string_view type = tree.type(node);
    leads &= tree.has(node, kComment);
    if (tree.has(node, kComment)) annotate_comment(tree, node, leads);
    if (!tree[node].named) tree.mark(node, indentation_of(tree, node));
    if (tree.has(tree.parent(node), kVerbatim)) tree.mark(node, kAtom);  // its brackets are only text
    if (open_heredocs > 0 || (previous != kNoNode && !may_respace(tree, previous, node))) tree.mark(node, kKeepsGap);
    if (type == "heredoc_beginning") ++open_heredocs;
    if (type == "heredoc_end") {
      --open_heredocs;
      keep_gap_after(tree, node);
    }
    if (type == "uninterpreted") tree.mark(node, kKeepsGap);
    if (tree.text(node) == "__LINE__" || tree.text(node) == "__END__") tree.mark(0, kVerbatim);
    previous = node;
  }
}

/// Whether the grammar may have taken an operator for the start of a literal, as in `a%(b)`, or the other way round.
bool is_misread(const Tree& tree, NodeId node) {
  const std::string_view type = tree.type(node);
  if (tree.has(node, kComment)) return tree.is_inside(node, kVerbatim);
  if (type == "argument_list" && tree.type(node + 1) != "(") {
    const bool is_value =
        is_any(tree.type(node - 1), {"self", "instance_variable", "class_variable", "global_variable"});
    return is_value || (gap_before(tree, node).empty() && mentions("%/<?", tree.text(node).substr(0, 1)));
  }
  if (!is_any(type, {"%", "/", "<<", "?"}) || tree.has(tree.parent(node), kVerbatim) || node + 1 == tree.size()) {
    return false;
  }
  const bool after_method = is_any(tree.type(node - 1), {"identifier", "constant"}) && !tree.has(node - 1, kName);
  return after_method && !gap_before(tree, node).empty() && gap_before(tree, node + 1).empty();
}

void annotate(Tree& tree) {
  find_variables(tree);
  annotate_layout(tree);
  mark_descriptions(tree, {});
  for (NodeId node = 1; node < tree.size(); ++node) {
    const std::string_view text = tree.text(node);
    if (is_misread(tree, node)) tree.mark(0, kVerbatim | kOpaque);
    if (tree.type(node) == "body_statement" && tree.has(tree.parent(node), kOwner)) tree.mark(node, kMembers);
    if (tree.type(node) == "string" && is_plain_string(text) && !mentions(text, "#")) {
      tree.mark(node, kAtom | kString | (tree[node + 1].traits & kKeepsGap));
    }
  }
}

}  // namespace

Language facts() {
  Language language;
  language.name = "ruby";
  language.extensions = {".rb", ".rake"};
  language.signs = {"def "};
  language.was_plain_text = true;
  language.grammar = tree_sitter_ruby();
  language.reserved_words = split_list(
      "alias and begin break case class def defined do else elsif end ensure false for if in it module next nil not or "
      "redo rescue retry return self super then true undef unless until when while yield");
  language.line_breaks = LineBreaks::kEndStatements;
  language.separator = "::";
  language.forms.indent = "  ";
  language.forms.either_quote = language.forms.snake_case = true;
  language.annotate = annotate;
  language.name_use = name_use;
  language.function_name = function_name;

  language.assign(kFunction | kClosure | kScope, "method singleton_method");
  language.assign(kClosure | kScope, "block do_block lambda");
  language.assign(kScope, "program class singleton_class module");
  language.assign(kOwner, "class module");
  language.assign(kName, "identifier");
  language.assign(kComment, "comment");
  language.assign(kVerbatim,
                  "string subshell regex delimited_symbol string_array symbol_array bare_string bare_symbol "
                  "heredoc_body interpolation");
  return language;
}

}  // namespace cognate::syntax::ruby
