#include "syntax/scans/brackets.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace cognate::syntax {
namespace {

constexpr std::string_view kOpeners = "([{";
constexpr std::string_view kClosers = ")]}";

/// Its place in `brackets`, or -1.
int bracket_kind(std::string_view token, std::string_view brackets) {
  return token.size() == 1 && brackets.find(token[0]) != std::string_view::npos
             ? static_cast<int>(brackets.find(token[0]))
             : -1;
}

/// Each branch of an `#if` may open or close the same pair. Only the first that can be compiled is followed.
class Conditionals {
 public:
  void add_token(std::string_view text) {
    const int index = static_cast<int>(ignored_.size());
    ignored_.push_back(false);
    if (open_.empty()) return;
    if (bracket_kind(text, kOpeners) >= 0) loose_.push_back({index, true});
    if (bracket_kind(text, kClosers) >= 0) add_closer(index);
  }

  void add_directive(std::string_view text) {
    const std::vector<std::string_view> words = words_of(text.substr(0, text.find('/')));
    if (words.empty()) return;
    if (words[0].starts_with("if")) {
      const bool never = words.size() == 2 && words[0] == "if" && words[1] == "0";
      open_.push_back({loose_.size(), !never, !never});
    } else if (!open_.empty() && (words[0].starts_with("el") || words[0] == "endif")) {
      end_branch();
      if (words[0] == "endif") open_.pop_back();
    }
  }

  /// For each token, whether it is a bracket that must not be paired.
  std::vector<bool> ignored() && { return std::move(ignored_); }

 private:
  struct Branch {
    size_t first_loose;
    bool followed;
    bool any_followed;
  };
  struct Loose {
    int index;
    bool opens;
  };

  void add_closer(int index) {
    if (loose_.size() > open_.back().first_loose && loose_.back().opens) {
      loose_.pop_back();
    } else {
      loose_.push_back({index, false});
    }
  }

  void end_branch() {
    Branch& branch = open_.back();
    for (; !branch.followed && loose_.size() > branch.first_loose; loose_.pop_back())
      ignored_[loose_.back().index] = true;
    branch = {loose_.size(), !branch.any_followed, true};
  }

  std::vector<Branch> open_;
  std::vector<Loose> loose_;  // the brackets that have no partner in their own branch
  std::vector<bool> ignored_;
};

}  // namespace

Tokens::Tokens(std::string_view source, Lexis lexis) : source_(source), lexis_(lexis) {
  Lexed lexed = lex(source, lexis);
  comments_ = std::move(lexed.comments);
  tokens_ = std::move(lexed.tokens);
  Conditionals conditionals;
  for (const Lexeme& token : tokens_) {
    if (token.kind == Lexeme::Kind::kDirective) {
      conditionals.add_directive(token.span.in(source));
    } else {
      conditionals.add_token(token.span.in(source));
    }
  }
  std::erase_if(tokens_, [](const Lexeme& token) { return token.kind == Lexeme::Kind::kDirective; });
  const std::vector<bool> ignored = std::move(conditionals).ignored();
  if (!pair_brackets(ignored, false) && lexis != Lexis::kPython) pair_brackets(ignored, true);
  if (lexis == Lexis::kC || lexis == Lexis::kJava || lexis == Lexis::kJavaScript) pair_angles();
}

Span Tokens::span(int first, int last) const {
  return holds(first) && holds(last) && first <= last ? Span{tokens_[first].span.start, tokens_[last].span.end}
                                                      : Span{};
}

std::string_view Tokens::gap(int index) const {
  if (!holds(index)) return "";
  return Span{index == 0 ? 0 : tokens_[index - 1].span.end, tokens_[index].span.start}.in(source_);
}

/// Returns whether every brace has a partner. A parenthesis never pairs across a brace.
bool Tokens::pair_brackets(const std::vector<bool>& ignored, bool by_indentation) {
  struct Open {
    int index;
    uint32_t indent;  // of the line on which its statement may have begun
  };
  partners_.assign(tokens_.size(), kNoToken);
  std::vector<Open> open;
  size_t braces = 0;
  bool balanced = true;
  uint32_t statement_indent = 0;
  const auto drop = [&] {
    braces -= (*this)[open.back().index] == "{" ? 1 : 0;
    open.pop_back();
  };
  for (int index = 0; index < size(); ++index) {
    const std::string_view text = (*this)[index];
    if (starts_line(index)) statement_indent = indent(index);
    if (lexis_ == Lexis::kPython && starts_line(index) && is_any(text, {"def", "class"})) {
      while (!open.empty()) drop();
    }
    if (ignored[index]) continue;
    if (bracket_kind(text, kOpeners) >= 0) {
      open.push_back({index, statement_indent});
      braces += text == "{" ? 1 : 0;
    }
    const int kind = bracket_kind(text, kClosers);
    if (kind < 0) continue;
    const auto is_passed = [&](const Open& one) {
      return (*this)[one.index] != "{" ||
             (by_indentation && starts_line(index) && braces > 1 && one.indent > indent(index));
    };
    while (text == "}" && braces > 0 && is_passed(open.back())) drop();
    const bool fits = !open.empty() && (*this)[open.back().index][0] == kOpeners[kind];
    // One that is indented further than its partner closes what a macro or a lost line opened.
    if (!fits || (by_indentation && text == "}" && starts_line(index) && open.back().indent < indent(index))) {
      balanced &= text != "}";
      continue;
    }
    partners_[index] = open.back().index;
    partners_[open.back().index] = index;
    statement_indent = std::min(statement_indent, open.back().indent);
    drop();
  }
  return balanced && braces == 0;
}

bool Tokens::may_open_angle(int index) const {
  const std::string_view previous = (*this)[index - 1];
  const std::string_view next = (*this)[index + 1];
  if (previous == "template") return true;
  const bool shifts = (previous == "<" && gap(index).empty()) || (next == "<" && gap(index + 1).empty());
  const bool follows_value =
      is_literal(index - 1) || (previous == ")" && (lexis_ != Lexis::kJavaScript || !gap(index).empty()));
  if (previous == "operator" || shifts || follows_value || is_any(next, {"=", "/"})) return false;
  return gap(index).empty() || gap(index + 1).empty() || starts_line(index + 1);
}

void Tokens::pair_angles() {
  std::vector<int> open;  // angles, and the other brackets between them
  const auto drop_angles = [&] {
    while (!open.empty() && (*this)[open.back()] == "<") open.pop_back();
  };
  for (int index = 0; index < size(); ++index) {
    const std::string_view text = (*this)[index];
    const bool is_closer = partner(index) != kNoToken && partner(index) < index;
    if (text == ";" || is_closer || (text == "{" && (*this)[index - 1] == ")")) drop_angles();
    if (is_closer) {
      open.pop_back();
    } else if (partner(index) > index || (text == "<" && may_open_angle(index))) {
      open.push_back(index);
    } else if (text == ">" && !open.empty() && (*this)[open.back()] == "<") {
      const bool compares = (*this)[index + 1] == "=" && gap(index + 1).empty() && !gap(index).empty();
      if (compares) continue;
      partners_[index] = open.back();
      partners_[open.back()] = index;
      open.pop_back();
    }
  }
}

}  // namespace cognate::syntax
