#include "augment/program.h"

#include <utility>

#include "base/text.h"

namespace cognate::augment {
namespace {

using namespace syntax;

/// Whether conventional layout puts a space between two neighbouring tokens of a line.
bool wants_space(const Tree& tree, NodeId left, NodeId right) {
  const std::string_view before = tree.text(left);
  const std::string_view after = tree.text(right);
  const NodeId left_parent = tree.parent(left);
  const NodeId right_parent = tree.parent(right);
  const bool touching = tree[left].end == tree[right].start;
  if (is_any(after, {")", "]", ",", ";", ".", "?."}) || is_any(before, {"(", "[", ".", "?."})) {
    return before == "from" || after == "import";
  }
  if (before == "," || before == ";") return true;
  const bool blocks_have_braces = tree.language().line_breaks != LineBreaks::kIndent;
  if (before == "{" || after == "}") return blocks_have_braces && (before != "{" || after != "}");
  // The grammar may have split one operator, or a type, here.
  if (touching && ((before == ">" && is_operator_part(after[0])) || (before == "]" && is_word_part(after[0])) ||
                   (after == "[" && !tree.has(right_parent, kTight)))) {
    return false;
  }
  if (!tree[right].named && tree.has(right_parent, kCompact) && (right_parent + 1 != right || after == "<"))
    return false;
  if (!tree[left].named && tree.has(left_parent, kCompact) && tree[left_parent].after > right) return false;
  if (after == ":") return tree.has(right_parent, kConditional | kLoop);
  if (after == "(" || after == "[") {
    return !tree[left].named &&
           (is_word_part(before[0]) ? !is_any(before, {"sizeof", "func", "print"})
                                    : !is_any(before, {")", "]", ">"}) || tree.has(left_parent, kBinary));
  }
  return true;
}

/// Finds the tokens of a tree's source and what is between them.
class Scanner {
 public:
  explicit Scanner(Program& program)
      : tree_(program.tree),
        program_(program),
        indented_(tree_.language().line_breaks == LineBreaks::kIndent),
        done_(tree_.source_start()) {}

  void run() {
    for (NodeId node = 0, atom_end = 0; node < tree_.size(); ++node) {
      program_.first_token.push_back(program_.listing.tokens.size());
      if (node < atom_end || node == 0) continue;
      const auto& one = tree_[node];
      if (tree_.has(one.parent, kStatementList) && one.named && !tree_.has(node, kComment | kEmpty) &&
          one.field != "value") {
        starts_statement_ = true;
      }
      if (tree_.has(node, kEmpty) && indented_) starts_statement_ = true;
      if (one.after > node + 1 && !tree_.has(node, kAtom)) continue;
      atom_end = one.after;
      if (one.start < one.end && one.start >= done_ && one.end <= tree_.source_end()) add(node);
    }
    program_.first_token.push_back(program_.listing.tokens.size());
    program_.listing.tokens.push_back(
        {.gap = {.text = tree_.text().substr(done_, tree_.source_end() - done_)}, .text = {}});
  }

 private:
  void add(NodeId node) {
    const std::string_view text = tree_.text(node);
    Gap gap{.text = tree_.text().substr(done_, tree_[node].start - done_)};
    gap.fixed = !is_blank(gap.text) || tree_.has(node, kKeepsGap) || is_directive(node) || is_directive(previous_) ||
                is_within_verbatim(node);
    gap.spaced = previous_ != kNoNode && wants_space(tree_, previous_, node);
    const NodeId parent = tree_.parent(node);
    const bool closes = text == "}" && tree_.has(parent, kBlock | kMembers) && node > parent + 2;
    const bool logical_line =
        indented_ && brackets_ == 0 && is_blank(gap.text) && gap.breaks_line() && !is_within_verbatim(node);
    gap.starts_line = (std::exchange(starts_statement_, false) && !gap.fixed) || closes || logical_line;
    if (!tree_[node].named)
      brackets_ += static_cast<int>(is_any(text, {"(", "[", "{"})) - static_cast<int>(is_any(text, {")", "]", "}"}));
    program_.listing.tokens.push_back({gap, text, tree_[node].traits});
    if (gap.starts_line || previous_ == kNoNode) learn_indentation(node, gap);
    done_ = tree_[node].end;
    previous_ = node;
  }

  bool is_directive(NodeId node) const {
    return !indented_ && tree_.has(node, kComment) && tree_.has(node, kDirective);
  }

  /// Whether the gap before the token is inside a kVerbatim node.
  bool is_within_verbatim(NodeId token) const {
    if (!tree_.is_inside(token, kVerbatim)) return false;
    NodeId common = tree_.parent(token);
    while (common > 0 && common > previous_) common = tree_.parent(common);
    return tree_.has(common, kVerbatim) || tree_.is_inside(common, kVerbatim);
  }

  /// For lines that transforms add or move: the smallest step between two lines, and the first line's margin.
  void learn_indentation(NodeId node, const Gap& gap) {
    if (tree_.has(node, kComment) || gap.fixed || (!gap.breaks_line() && previous_ != kNoNode)) return;
    const std::string_view indentation = gap.text.substr(gap.text.rfind('\n') + 1);
    Listing& listing = program_.listing;
    if (!last_indentation_ && indented_) listing.margin = indentation;
    const auto [shorter, longer] = std::minmax({indentation, last_indentation_.value_or(indentation)});
    if (const size_t step = longer.size() - shorter.size(); longer.starts_with(shorter) && step > 0 && step < step_) {
      listing.indent = longer.substr(shorter.size());
      step_ = step;
    }
    last_indentation_ = indentation;
  }

  const Tree& tree_;
  Program& program_;
  const bool indented_;
  uint32_t done_;
  NodeId previous_ = kNoNode;
  int brackets_ = 0;
  std::optional<std::string_view> last_indentation_;
  size_t step_ = 9;
  bool starts_statement_ = false;
};

}  // namespace

Program::Program(Tree parsed)
    : tree(std::move(parsed)),
      scopes(tree),
      values(tree, scopes),
      listing{&tree.language(), {}, {}, tree.language().forms.indent} {
  first_token.reserve(tree.size() + 1);
  Scanner(*this).run();
  for (const std::string_view word : words_of(tree.text())) words.insert(word);
  for (NodeId node = 1; node < tree.size(); ++node) {
    if (tree.has(node, kName) && tree.type(node - 1) == "$") words.insert(tree.text(node));  // PHP's, without the `$`
  }
}

bool Program::is_free(NodeId node) const {
  return !tree.has(node, kDamaged) && !tree.is_inside(node, kVerbatim | kOpaque) &&
         !tree.contains(tree[node].closure, kDynamic) && tree[node].start >= tree.source_start() &&
         tree[node].end <= tree.source_end();
}

bool Program::is_in_function(NodeId node) const {
  const NodeId closure = tree[node].closure;
  return closure != 0 && tree.has(closure, kScope) && !tree.has(closure, kMembers);
}

bool Program::stands_in_list(NodeId statement) const {
  if (!tree.has(tree.parent(statement), kStatementList)) return false;
  return tree.language().line_breaks != LineBreaks::kIndent ||
         (gap(statement).starts_line && gap(statement).breaks_line());
}

}  // namespace cognate::augment
