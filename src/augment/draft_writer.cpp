#include <optional>

#include "augment/draft.h"
#include "base/text.h"

namespace cognate::augment {

/// Walks the tree with its edits, and keeps the white space right where tokens meet that were not neighbours.
class Draft::Writer {
 public:
  explicit Writer(const Draft& draft)
      : draft_(draft),
        tree_(draft.tree),
        source_(draft.program.listing.tokens),
        first_token_(draft.program.first_token),
        breaks_(tree_.language().line_breaks),
        result_{&tree_.language(), {}, draft.program.listing.margin, draft.program.listing.indent} {}

  Listing run() && {
    result_.tokens.reserve(source_.size() * 5 / 4);
    write_place(0);
    pending_.reset();
    push(source_.back(), source_.size() - 1);
    if (indented()) reindent();
    return std::move(result_);
  }

 private:
  static constexpr size_t kNew = SIZE_MAX;
  struct Pending {
    Gap gap;
    size_t token;  // of the source, whose gap it is; or kNew
  };
  struct Open {
    size_t end;       // where in the result the semicolon would go
    size_t follower;  // the token of the source that made it unnecessary
  };

  bool indented() const { return breaks_ == syntax::LineBreaks::kIndent; }

  /// Writes what stands in the place of `node`. The depth of recursion is within a small multiple of kMaxNesting.
  void write_place(NodeId node) {
    const size_t first = first_token_[node];
    if (first == first_token_[tree_[node].after]) return;
    if (!pending_) pending_ = {source_[first].gap, first};
    const NodeId stand_in = draft_.edits_[node].stand_in;
    moved_lines_ |= stand_in != kNoNode && tree_.has(node, syntax::kBlock | syntax::kExpressionStatement);
    if (stand_in != kNoNode) node = stand_in;
    write(node, draft_.edits_[node].rewrite);
  }

  void write(NodeId node, int rewrite) {
    const Edit& edit = draft_.edits_[node];
    const size_t first = first_token_[node];
    if (rewrite >= 0) {
      write_pattern(node, draft_.rewrites_[rewrite]);
    } else if (edit.removed) {
      drop(node);
    } else if (!edit.text.empty()) {
      const bool is_name = tree_.has(node, syntax::kName);
      push({.gap = {}, .text = edit.text, .traits = tree_[node].traits & syntax::kString}, is_name ? first : kNew);
    } else if (node > 0 && (tree_[node].after == node + 1 || tree_.has(node, syntax::kAtom))) {
      push(source_[first], first);
    } else {
      const int deeper = indented() && tree_.has(node, syntax::kBlock) ? 1 : 0;
      depth_ += deeper;
      for (NodeId child = node + 1; child < tree_[node].after; child = tree_[child].after) write_place(child);
      depth_ -= deeper;
      if (tree_.has(node, syntax::kUnterminated)) leave_open(first_token_[tree_[node].after]);
    }
  }

  void write_pattern(NodeId node, const Rewrite& rewrite) {
    std::string_view rest = rewrite.pattern;
    const int depth = depth_;
    // New lines start as the node's own does. If that is not a line of its own, they need not be either.
    Gap line = pending_ ? pending_->gap : Gap{};
    if (const size_t start = line.text.rfind('\n'); start != std::string_view::npos && is_blank(line.text)) {
      line.text.remove_prefix(start);
    } else {
      line = {.text = breaks_ >= syntax::LineBreaks::kEndStatements ? "\n" : " "};
    }
    line.fixed = false;
    line.spaced = line.starts_line = true;
    moved_lines_ |= rest.find_first_of("\n\b") != std::string_view::npos;
    if (rest.starts_with('<')) pending_ = {{}, kNew};
    if (rest.starts_with('\t')) {
      pending_ = {line, kNew};
      ++depth_;
    }
    if (rest.starts_with('<') || rest.starts_with('\t')) rest.remove_prefix(1);
    for (size_t size = 1; !rest.empty(); rest.remove_prefix(size), size = 1) {
      if (rest[0] == ' ') {
        pending_ = {{.text = " ", .spaced = true, .starts_line = indented() && result_.tokens.back().text == ";"},
                    kNew};
      } else if (rest[0] == '\n') {
        size = std::min(rest.find_first_not_of('\t', 1), rest.size());
        pending_ = {line, kNew};
        depth_ = depth + static_cast<int>(size) - 1;
      } else if (rest[0] == '\b') {
        --depth_;
      } else {
        if (!pending_) pending_ = {{}, kNew};
        size = token_size(rest);
        if (rest[0] != '$') {
          push({.gap = {}, .text = rest.substr(0, size)}, kNew);
        } else if (rest[1] == '.') {
          write(node, rewrite.earlier);
        } else {
          write_place(rewrite.parts.at(rest[1] - '0'));
        }
      }
    }
    depth_ = depth;
  }

  static size_t token_size(std::string_view rest) {
    if (rest[0] == '$' || rest[0] == '"') return 2;
    const auto is_word = [](char letter) { return letter != '$' && syntax::is_word_part(letter); };
    size_t size = 1;
    while (size < rest.size() &&
           ((is_word(rest[0]) && is_word(rest[size])) || (is_operator_part(rest[0]) && is_operator_part(rest[size])))) {
      ++size;
    }
    return size;
  }

  /// A line break can end a statement, even from inside a comment, so one must remain wherever there was one.
  void drop(NodeId node) {
    if (pending_ && (!dropped_ || pending_->gap.breaks_line())) dropped_ = pending_->gap;
    if (tree_.has(node, syntax::kComment) && syntax::has_line_break(tree_.text(node)) &&
        !(dropped_ && dropped_->breaks_line())) {
      dropped_ = Gap{.text = "\n"};
    }
    pending_.reset();
  }

  void leave_open(size_t follower) {
    while ((source_[follower].traits & syntax::kComment) != 0) ++follower;
    open_ = {result_.tokens.size(), follower};
  }

  void push(Token token, size_t index) {
    const bool own_gap = !pending_ || pending_->token == index;
    if (pending_) token.gap = pending_->gap;
    pending_.reset();
    token.depth = indented() ? depth_ : 0;
    std::vector<Token>& tokens = result_.tokens;
    if (open_ && (token.traits & syntax::kComment) == 0) {
      if (token.text != "}" && !token.text.empty() && (index != open_->follower || !own_gap)) {
        tokens.insert(tokens.begin() + static_cast<ptrdiff_t>(open_->end), {.gap = {}, .text = ";"});
      }
      open_.reset();
    }
    if (dropped_ && !token.gap.fixed) {
      if (tokens.empty() && !token.text.empty() && !indented()) {
        token.gap.text = {};
      } else if (dropped_->breaks_line() && !token.gap.breaks_line()) {
        token.gap.text = dropped_->text;
      } else if (tokens.empty() && token.gap.breaks_line()) {
        token.gap.text.remove_prefix(token.gap.text.rfind('\n') + 1);
      }
    } else if (dropped_ && dropped_->breaks_line() && !token.gap.breaks_line()) {
      tokens.push_back({.gap = {.text = "\n", .fixed = true}, .text = {}});
    }
    if (!tokens.empty() && !token.text.empty() && (index == kNew || index != last_ + 1 || !own_gap)) {
      if (is_line_comment(tokens.back()) && !token.gap.breaks_line()) token.gap.text = "\n";
      if (token.gap.text.empty() && would_merge(tokens.back().text, token.text)) token.gap.text = " ";
    }
    if (!indented() && depth_ > 0 && !token.gap.fixed && token.gap.breaks_line()) token.gap.indents = depth_;
    dropped_.reset();
    last_ = index == kNew ? kNew - 1 : index;
    tokens.push_back(token);
  }

  /// A comment is as deep as the code after it. Lines that moved may stand among others that were indented differently.
  void reindent() {
    int depth = 0;
    for (size_t i = result_.tokens.size() - 1; i-- > 1;) {
      Token& token = result_.tokens[i];
      if ((token.traits & syntax::kComment) == 0) depth = token.depth;
      token.depth = depth;
      if (!moved_lines_ || !token.gap.starts_line || !token.gap.breaks_line()) continue;
      token.gap.text = token.gap.text.substr(0, token.gap.text.rfind('\n') + 1);
      token.gap.indents = depth;
    }
  }

  const Draft& draft_;
  const syntax::Tree& tree_;
  const std::vector<Token>& source_;
  const std::vector<uint32_t>& first_token_;
  const syntax::LineBreaks breaks_;
  Listing result_;
  std::optional<Pending> pending_;  // the gap of the next token
  std::optional<Gap> dropped_;      // before what was removed since the last token
  std::optional<Open> open_;        // a statement that ended without its semicolon
  size_t last_ = 0;
  int depth_ = 0;  // of blocks where only indentation shows them; else the levels that patterns added
  bool moved_lines_ = false;
};

Listing Draft::listing() const { return Writer(*this).run(); }

}  // namespace cognate::augment
