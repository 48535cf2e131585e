// The tokens of Python 3.10's `tokenize`, as CodeGen keeps them. Unlike that, it takes any text.

#include <algorithm>

#include "base/text.h"
#include "syntax/language.h"
#include "tokenize/codegen/code_tokens.h"
#include "tokenize/codegen/literals.h"
#include "tokenize/pattern.h"
#include "tokenize/unicode.h"

namespace cognate::tokenize {
namespace {

/// Of the string that `text` starts with, with its prefix; 0 if there is none, or if it does not end.
size_t python_string_length(std::string_view text) {
  const size_t open = text.substr(0, 3).find_first_of("'\"");
  if (open == std::string_view::npos ||
      !syntax::is_any(lower_case(text.substr(0, open)), {"", "r", "b", "u", "f", "br", "rb", "fr", "rf"}))
    return 0;
  const std::string triple(3, text[open]);
  const std::string_view quotes = text.substr(open, text.substr(open).starts_with(triple) ? 3 : 1);
  for (size_t at = open + quotes.size(); at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text.substr(at).starts_with(quotes)) return at + quotes.size();
    if (text[at] == '\n' && quotes.size() == 1) break;
  }
  return 0;
}

/// Of a number, a name, an operator or else one character.
size_t python_token_length(std::string_view text) {
  static const Pattern token(
      R"(\A(?:0[xX](?:_?[0-9a-fA-F])++|0[bB](?:_?[01])++|0[oO](?:_?[0-7])++)"
      R"(|(?:[0-9](?:_?[0-9])*+(?:\.(?:[0-9](?:_?[0-9])*+)?)?|\.[0-9](?:_?[0-9])*+)(?:[eE][-+]?[0-9](?:_?[0-9])*+)?[jJ]?)"
      R"(|[\pL\pN_]++|\.\.\.|->|(?:\*\*|//|<<|>>)=?|[-+*/%&|^@<>=!:]=|(?s:.)))");
  return token.find(text).value().size();
}

class PythonLexer {
 public:
  PythonLexer(std::string code, bool keep_comments) : code_(std::move(code)), keep_comments_(keep_comments) {}

  std::vector<std::string> run() && {
    while (at_ < code_.size()) {
      if (starts_statement_) start_line();
      if (at_ < code_.size() && !starts_statement_) take_token();
    }
    if (!starts_statement_) end_statement();
    dedent_to(0);
    return std::move(tokens_);
  }

 private:
  std::string_view rest() const { return std::string_view(code_).substr(at_); }

  /// Passes over a line with no code, or else takes the indentation.
  void start_line() {
    constexpr int kTabWidth = 8;
    int column = 0;
    for (; at_ < code_.size() && (code_[at_] == ' ' || code_[at_] == '\t' || code_[at_] == '\f'); ++at_)
      column = code_[at_] == ' ' ? column + 1 : code_[at_] == '\t' ? (column / kTabWidth + 1) * kTabWidth : 0;
    if (rest().starts_with('#')) take_comment();
    if (rest().empty() || rest().starts_with('\n')) {
      ++at_;
      return;
    }
    starts_statement_ = false;
    dedent_to(column);
    if (column == indents_.back()) return;
    indents_.push_back(column);
    tokens_.emplace_back(kIndent);
  }

  /// A block that has become empty leaves no trace.
  void dedent_to(int column) {
    for (; column < indents_.back(); indents_.pop_back()) {
      if (!tokens_.empty() && tokens_.back() == kIndent) {
        tokens_.pop_back();
      } else {
        tokens_.emplace_back(kDedent);
      }
    }
  }

  void end_statement() {
    if (!std::exchange(dropped_docstring_, false)) tokens_.emplace_back(kNewLine);
    starts_statement_ = true;
  }

  void take_token() {
    const char first = code_[at_];
    if (first == '#') return take_comment();
    if (const size_t length = python_string_length(rest()); length > 0) return take_string(length);
    if (rest().starts_with("\\\n") || is_blank({&first, 1})) {
      at_ += first == '\\' ? 2 : 1;
      if (first == '\n' && depth_ <= 0) end_statement();
      return;
    }
    depth_ += syntax::is_any({&first, 1}, {"(", "[", "{"}) - syntax::is_any({&first, 1}, {")", "]", "}"});
    at_ += tokens_.emplace_back(rest().substr(0, python_token_length(rest()))).size();
  }

  void take_comment() {
    const std::string_view comment = rest().substr(0, rest().find('\n'));
    at_ += comment.size();
    keep(comment);
  }

  bool keep(std::string_view comment) {
    std::string words = keep_comments_ ? comment_words(comment, /*is_python=*/true) : "";
    if (words.empty()) return false;
    tokens_.push_back(std::move(words));
    return true;
  }

  /// One that is alone on its lines counts as a docstring, even inside brackets.
  void take_string(size_t length) {
    const std::string_view literal = rest().substr(0, length);
    const size_t before = at_ == 0 ? std::string::npos : code_.find_last_not_of(" \t\f", at_ - 1);
    at_ += length;
    const size_t after = code_.find_first_not_of(" \t\f", at_);
    const auto is_edge = [&](size_t place) { return place == std::string::npos || code_[place] == '\n'; };
    if (!is_edge(before) || !is_edge(after)) {
      tokens_.push_back(literal_words(literal, /*is_python=*/true));
    } else if (!keep(literal)) {
      dropped_docstring_ = true;
    }
  }

  std::string code_;
  bool keep_comments_;
  size_t at_ = 0;
  bool starts_statement_ = true;
  bool dropped_docstring_ = false;
  int64_t depth_ = 0;  // of brackets
  std::vector<int> indents_{0};
  std::vector<std::string> tokens_;
};

}  // namespace

std::vector<std::string> python_tokens(std::string_view code, bool keep_comments) {
  std::string text = unicode::encode(unicode::decode(code));
  replace_all(text, "\\r", "");
  std::erase(text, '\r');
  return PythonLexer(std::move(text), keep_comments).run();
}

}  // namespace cognate::tokenize
