#include "tasks/types/token_layout.h"

#include "syntax/language.h"

namespace cognate::tasks {
namespace {

using syntax::is_any;

bool is_keyword_before_operand(std::string_view token) {
  return is_any(token,
                {"if", "for", "while", "switch", "catch", "return", "throw", "case",   "in",      "of",     "else",
                 "do", "var", "let",   "const",  "await", "yield",  "new",   "typeof", "default", "export", "async"});
}

bool is_word_or_literal(std::string_view token) {
  return !token.empty() && (syntax::is_word_part(token[0]) || is_any(token.substr(0, 1), {"'", "\"", "`", "@"}));
}

bool ends_operand(std::string_view token) {
  return (is_word_or_literal(token) && !is_keyword_before_operand(token)) || token == ")" || token == "]";
}

/// What is open at some point of the program.
struct Bracket {
  std::string_view opener;
  bool holds_items = false;  // an object or the like, and not statements
  bool declares = false;     // in `var a, b`
  int questions = 0;         // that await their colons
};

class TokenLayout {
 public:
  explicit TokenLayout(std::span<const std::string_view> tokens) : tokens_(tokens) {}

  std::string_view gap_before(size_t index) {
    const std::string_view token = tokens_[index];
    const std::string_view gap = index == 0 ? "" : breaks_line(index) ? line_break(index) : is_tight(index) ? "" : " ";
    Bracket& inner = open_.back();
    if (is_any(token, {"var", "let", "const", ";"})) inner.declares = token != ";" && inner.opener != "(";
    if (token == "{" || token == "}") braces_ += token == "{" ? 1 : -1;
    if (token == "?") ++inner.questions;
    if (token == ":" && inner.questions > 0) --inner.questions;
    if (is_any(token, {")", "]", "}"}) && open_.size() > 1) open_.pop_back();
    if (is_any(token, {"(", "[", "{"})) {
      open_.push_back({token, token == "{" && (is_any(at(index + 2), {":", ","}) || at(index + 1) == "...")});
    }
    return gap;
  }

 private:
  std::string_view at(size_t index) const { return index < tokens_.size() ? tokens_[index] : ""; }

  bool breaks_line(size_t index) const {
    const std::string_view before = at(index - 1);
    const std::string_view token = at(index);
    const Bracket& inner = open_.back();
    if (before == "{" || token == "}") return before != "{" || token != "}";
    if (before == ";") return inner.opener != "(" && token != ";";
    if (before == ",") return inner.holds_items || inner.declares;
    return before == "}" && is_word_or_literal(token) && !is_any(token, {"else", "catch", "finally", "from", "as"});
  }

  std::string_view line_break(size_t index) const {
    if (at(index) == "function" && at(index - 1) != "{") return "\n\n ";
    return braces_ > (at(index) == "}" ? 1 : 0) ? "\n " : "\n";
  }

  bool is_tight(size_t index) const {
    const std::string_view before = at(index - 1);
    const std::string_view token = at(index);
    if (is_any(token, {")", "]", ",", ";", ".", "?.", "}"}) || is_any(before, {"(", "[", ".", "?.", "...", "@", "~"}))
      return true;
    if (before == "!") return true;
    if (token == "(" || token == "[") {
      if (ends_operand(before) || before == "}") return true;
    }
    if (token == ":") return open_.back().questions == 0;
    if (is_any(token, {"++", "--", "!"}) && ends_operand(before)) return true;
    return is_any(before, {"++", "--", "+", "-"}) && !ends_operand(at(index - 2));
  }

  std::span<const std::string_view> tokens_;
  std::vector<Bracket> open_{{}};
  int64_t braces_ = 0;  // that are open
};

}  // namespace

std::vector<std::string_view> lay_out_tokens(std::span<const std::string_view> tokens) {
  TokenLayout layout(tokens);
  std::vector<std::string_view> gaps(tokens.size());
  for (size_t i = 0; i < tokens.size(); ++i) gaps[i] = layout.gap_before(i);
  return gaps;
}

}  // namespace cognate::tasks
