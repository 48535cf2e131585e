#include <algorithm>
#include <cctype>

#include "augment/transforms.h"
#include "base/text.h"

namespace cognate::augment {
namespace {

using syntax::NodeId;

struct Style {
  explicit Style(Random& random)
      : indent(random.pick(std::to_array<std::string_view>({"  ", "  ", "    ", "\t"}))),
        quote(random.chance(0.5) ? '"' : '\''),
        spaced(random.chance(0.8)),
        joins_lines(random.chance(0.2)) {}

  std::string_view indent;
  char quote;
  bool spaced;
  bool joins_lines;
};

bool is_word_part(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return byte >= 0x80 || std::isalnum(byte) != 0 || std::string_view("_$\\#").find(letter) != std::string_view::npos;
}

bool is_operator_part(char letter) { return std::string_view("+-*/%<>=!&|^?.").find(letter) != std::string_view::npos; }

/// Whether two tokens could read as other tokens without a space between them: `a in`, `+ +`, `1 .x`, `/a/ in`.
bool would_merge(std::string_view left, std::string_view right) {
  const bool number = std::isdigit(static_cast<unsigned char>(left.front())) != 0;
  const bool word_end = is_word_part(left.back()) || number || (left.size() > 1 && left.back() == '/');
  return (word_end && is_word_part(right.front())) || (number && right.front() == '.') ||
         (is_word_part(left.back()) && right.size() > 1 && right.front() == '.' && std::isdigit(right[1]) != 0) ||
         (is_operator_part(left.back()) && is_operator_part(right.front()));
}

void change_quotes(std::string& literal, char quote) {
  if (literal.find_first_of("\"'\\", 1) == literal.size() - 1) literal.front() = literal.back() = quote;
}

/// For each token, whether it starts a statement of a block or closes a block that has some.
std::vector<bool> find_line_starts(const Program& program) {
  const syntax::Tree& tree = program.tree;
  std::vector<bool> starts(program.tokens.size() + 1);
  for (NodeId node = 1; node < tree.size(); ++node) {
    if (!tree.has(tree.parent(node), syntax::kStatementList)) continue;
    const bool closes = tree.type(node) == "}" && node > tree.parent(node) + 2;
    if (closes || tree.language().accepts_statement_before(tree, node)) starts[program.first_token[node]] = true;
  }
  return starts;
}

/// The indentation level of each line, from the brackets that are open. Several opened on one line count once.
class Indentation {
 public:
  int start_line(std::string_view first_type) {
    level_ = open_.empty() ? 0 : open_.back() + (closes(first_type) ? 0 : 1);
    return std::min(level_, kDeepest);
  }

  void pass(std::string_view type) {
    if (type == "{" || type == "(" || type == "[" || type == "${") open_.push_back(level_);
    if (closes(type) && !open_.empty()) {
      level_ = std::min(level_, open_.back());
      open_.pop_back();
    }
  }

 private:
  static constexpr int kDeepest = 32;
  static bool closes(std::string_view type) { return type == "}" || type == ")" || type == "]"; }

  std::vector<int> open_;
  int level_ = 0;
};

}  // namespace

bool reformat(Draft& draft, Random& random) {
  const Program& program = draft.program;
  const syntax::Tree& tree = program.tree;
  const Style style(random);
  const std::vector<bool> line_starts = find_line_starts(program);
  const std::string before = draft.render();
  Indentation indentation;
  NodeId previous = syntax::kNoNode;
  for (size_t i = 0; i < program.tokens.size(); ++i) {
    const auto [node, verbatim] = program.tokens[i];
    Draft::Piece& piece = draft.pieces[i];
    if (piece.text.empty()) continue;
    if (tree.has(node, syntax::kString) && !verbatim) change_quotes(piece.text, style.quote);
    if (previous != syntax::kNoNode && !verbatim && is_blank(piece.gap)) {
      const std::string_view left = tree.type(previous);
      const bool beside_comment = tree.has(previous, syntax::kComment) || tree.has(node, syntax::kComment);
      // A line break may end a statement, except after these tokens.
      const bool joinable = style.joins_lines && !beside_comment && (left == ";" || left == "{" || left == ",");
      if (!joinable && (has_line_break(piece.gap) || (line_starts[i] && !style.joins_lines))) {
        piece.gap = "\n";
        for (int level = indentation.start_line(tree.type(node)); level > 0; --level) piece.gap += style.indent;
      } else {
        const bool needed = beside_comment || (!piece.gap.empty() && would_merge(tree.text(previous), tree.text(node)));
        piece.gap = needed || (style.spaced && tree.language().wants_space(tree, previous, node)) ? " " : "";
      }
    }
    indentation.pass(tree.type(node));
    previous = node;
  }
  return draft.render() != before;
}

}  // namespace cognate::augment
