#include "augment/listing.h"

#include "syntax/shapes.h"

namespace cognate::augment {
namespace {

using syntax::is_any;
using syntax::LineBreaks;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_quote(char letter) { return letter == '"' || letter == '\'' || letter == '`'; }
bool is_closer(const Token& token) {
  return is_any(token.text, {"}", ")", "]"}) || (token.traits & syntax::kCloses) != 0;
}

/// The indentation level of each line, from the brackets that are open. Several opened on one line count once.
class Indentation {
 public:
  int start_line(const Token& first) {
    constexpr int kDeepest = 32;
    level_ = open_.empty() ? first.depth : std::min(open_.back() + (is_closer(first) ? 0 : 1), kDeepest);
    return (first.traits & syntax::kUnindented) != 0 ? 0 : level_;
  }

  void pass(const Token& token) {
    if (is_closer(token) && !open_.empty()) {
      level_ = std::min(level_, open_.back());
      open_.pop_back();
    }
    if (is_any(token.text, {"{", "(", "[", "${"}) || (token.traits & syntax::kOpens) != 0) open_.push_back(level_);
  }

 private:
  std::vector<int> open_;
  int level_ = 0;
};

bool can_join(LineBreaks breaks, const Token& left, const Token& right) {
  if (((left.traits | right.traits) & syntax::kComment) != 0) return false;
  if (breaks == LineBreaks::kFree) return true;
  if (breaks == LineBreaks::kIndent) return !right.gap.starts_line;
  return is_any(left.text, {";", "{", ",", "(", "["}) || right.text == "}" || (left.traits & syntax::kClosing) != 0;
}

}  // namespace

bool is_operator_part(char letter) {
  return std::string_view("+-*/%<>=!&|^?.:~@").find(letter) != std::string_view::npos;
}

bool would_merge(std::string_view left, std::string_view right) {
  if (left.empty() || right.empty()) return false;
  const auto is_wordy = [](char letter) {
    return syntax::is_word_part(letter) || is_quote(letter) || letter == '\\' || letter == '#';
  };
  const char last = left.back();
  const char first = right.front();
  if (last == '=' && first != '=' && first != '>') return false;
  const bool number = is_digit(left.front()) || (left.size() > 1 && left.front() == '.' && is_digit(left[1]));
  const bool exponent = number && ((last | 0x20) == 'e' || (last | 0x20) == 'p');  // to C, `0xE+1` is one token
  return ((is_wordy(last) || number || (left.size() > 1 && last == '/')) && is_wordy(first)) ||
         (first == '.' && (number || (is_wordy(last) && right.size() > 1 && is_digit(right[1])))) ||
         ((is_operator_part(last) || exponent) && is_operator_part(first)) || (last == '.' && is_digit(first)) ||
         (last == '[' && first == '[');
}

bool is_line_comment(const Token& token) {
  return (token.traits & syntax::kComment) != 0 && !token.text.starts_with("/*");
}

bool Listing::lay_out(const Style& style) {
  const std::string before = render();
  const bool indented = language->line_breaks == LineBreaks::kIndent;
  indent = style.indent;
  if (!indented) margin = {};
  Indentation indentation;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    Token& token = tokens[i];
    Gap& gap = token.gap;
    if (i > 0 && !gap.fixed) {
      Token& previous = tokens[i - 1];
      const bool kept = gap.breaks_line() && !(style.joins_lines && can_join(language->line_breaks, previous, token));
      if (kept || (gap.starts_line && !style.joins_lines)) {
        gap.text = "\n";
        gap.indents = indentation.start_line(token);
        if (indented && gap.starts_line && previous.text == ";" && !previous.gap.fixed) previous = {};
      } else {
        const bool needed = ((previous.traits | token.traits) & syntax::kComment) != 0 ||
                            (previous.traits & token.traits & syntax::kString) != 0 ||
                            (!gap.text.empty() && would_merge(previous.text, token.text));
        gap.text = needed || (style.spaced && gap.spaced) ? " " : "";
        gap.indents = -1;
      }
    }
    if (style.quote != 0 && !gap.fixed && (token.traits & syntax::kString) != 0 &&
        syntax::is_plain_string(token.text)) {
      token.quote = style.quote;
    }
    if ((token.traits & syntax::kAtom) == 0) indentation.pass(token);
  }
  return render() != before;
}

std::string Listing::render() const {
  std::string text;
  text.reserve(tokens.size() * 8);
  for (const Token& token : tokens) {
    text += token.gap.text;
    if (token.gap.indents >= 0) text += margin;
    for (int level = 0; level < token.gap.indents; ++level) text += indent;
    text += token.text;
    if (token.quote != 0) text.back() = text[text.size() - token.text.size()] = token.quote;
  }
  return text;
}

}  // namespace cognate::augment
