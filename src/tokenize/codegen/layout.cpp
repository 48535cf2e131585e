// Lines, indentation and spaces for the tokens that a decoder wrote. They need not be valid code.

#include <algorithm>

#include "syntax/language.h"
#include "tokenize/codegen/code_tokens.h"
#include "tokenize/codegen/join_words.h"

namespace cognate::tokenize {
namespace {

using syntax::is_any;

/// These keep a space before a bracket or a sign.
bool is_statement_word(std::string_view token) {
  return is_any(token,
                {"if",     "elif",   "else",   "for",   "while", "switch", "catch", "return", "yield",       "in",
                 "is",     "not",    "and",    "or",    "with",  "assert", "case",  "throw",  "raise",       "from",
                 "import", "except", "lambda", "await", "del",   "try",    "as",    "do",     "synchronized"});
}

bool ends_operand(std::string_view token) {
  if (token.empty() || is_statement_word(token)) return false;
  return syntax::is_word_part(token.back()) || std::string_view(")]\"'").find(token.back()) != std::string_view::npos;
}

/// The place of the `>` that closes type arguments which open at `open`; or 0 if it is a comparison.
size_t end_of_type_arguments(const std::vector<std::string>& tokens, size_t open) {
  constexpr size_t kLongest = 64;
  int depth = 0;
  for (size_t at = open; at < std::min(tokens.size(), open + kLongest); ++at) {
    const std::string& token = tokens[at];
    depth += (token == "<") - (token == ">");
    if (depth == 0) return at;
    if (!syntax::is_word_part(token[0]) && !is_any(token, {"<", ">", ",", ".", "::", "?", "[", "]", "*"})) break;
  }
  return 0;
}

class CodeWriter {
 public:
  CodeWriter(std::string_view words, std::string_view language)
      : is_python_(language == "python"), is_cpp_(language == "cpp"), tokens_(join_words(words, is_python_)) {
    std::erase(tokens_, "");
  }

  std::string run() && {
    for (; at_ < tokens_.size(); ++at_) {
      const std::string& token = tokens_[at_];
      if (token == kNewLine) {
        end_line();
      } else if (token == kIndent || token == kDedent) {
        depth_ = std::max(0, depth_ + (token == kIndent ? 1 : -1));
      } else {
        is_python_ ? write_python(token) : write_with_braces(token);
      }
    }
    end_line();
    return std::move(text_);
  }

 private:
  std::string_view before(size_t steps = 1) const { return at_ >= steps ? std::string_view(tokens_[at_ - steps]) : ""; }
  std::string_view after() const { return at_ + 1 < tokens_.size() ? std::string_view(tokens_[at_ + 1]) : ""; }
  bool starts_line() const { return text_.empty() || text_.back() == '\n'; }
  bool is_inside(char bracket) const { return open_.ends_with(bracket); }

  void end_line() {
    if (!starts_line()) text_ += '\n';
    directive_ = kNoDirective;
  }

  bool ends_label() const { return before() == "default" || before(2) == "case"; }

  /// A macro's body leaves no sign of its end, so it is taken to be one token, or one part in brackets.
  bool ends_directive() const {
    if (directive_ == kNoDirective) return false;
    const size_t operands = at_ - directive_;
    if (is_any(tokens_[directive_], {"#else", "#endif"})) return true;
    if (tokens_[directive_] == "#include") return operands == 1;
    const auto brackets = [&](char bracket) { return std::count(text_.begin() + line_start(), text_.end(), bracket); };
    const bool goes_on =
        brackets('(') > brackets(')') || !ends_operand(tokens_[at_]) ||
        is_any(after(), {"(", "&&", "||", "==", "!=", "<", ">", "<=", ">=", "+", "-", "*", "/", "<<"}) ||
        after().starts_with('(');
    return operands >= (tokens_[directive_] == "#define" ? 2 : 1) && !goes_on;
  }
  int64_t line_start() const { return static_cast<int64_t>(text_.rfind('\n') + 1); }

  bool follows_prefix_operator(std::string_view token) const {
    if (!is_any(before(), {"-", "+", "*", "**", "&", "++", "--", "@"}) || token[0] == before()[0]) return false;
    return !ends_operand(before(2)) || before(2) == kNewLine || before(2) == kIndent || before(2) == kDedent;
  }

  bool is_joined(std::string_view token) const {
    if (before(2) == "#define") return token == "(";  // a body that starts with a bracket has more in its word
    const std::string_view last = before();
    const bool in_arguments = at_ <= type_arguments_end_ && type_arguments_end_ > 0;
    if (is_any(token, {",", ";", ")", "]"}) || is_any(last, {"(", "[", "~", "!"}) || follows_prefix_operator(token))
      return true;
    if (in_arguments && (is_any(token, {"<", ">"}) || last == "<")) return last != "template";
    if (is_any(token, {".", "::"}) || (token == "->" && is_cpp_))
      return ends_operand(last) && std::isdigit(last[0]) == 0;
    if (is_any(last, {".", "::"})) return !is_statement_word(token) || ends_operand(before(2));
    if (last == "->" && is_cpp_) return text_.size() > 2 && text_[text_.size() - 3] != ' ';
    if (is_any(token, {"(", "[", "++", "--"}))
      return ends_operand(last) || before(2) == "." || (at_ > 1 && at_ - 1 == type_arguments_end_);
    if ((last == "{" || token == "}") && is_inside('{')) return true;
    if (!is_python_) return token == ":" && ends_label();
    return token == ":" || (last == ":" && is_inside('[')) || ((token == "=" || last == "=") && is_inside('('));
  }

  void write(const std::string& token) {
    constexpr int kIndentWidth = 4;
    text_.append(starts_line() ? kIndentWidth * depth_ : is_joined(token) ? 0 : 1, ' ').append(token);
    if (is_any(token, {"(", "[", "{"})) open_ += token;
    if (is_any(token, {")", "]", "}"}) && !open_.empty()) open_.pop_back();
  }

  void write_python(const std::string& token) {
    write(token);
    if (token[0] == '#') end_line();
  }

  void write_with_braces(const std::string& token) {
    if (token == "<" && at_ > type_arguments_end_) type_arguments_end_ = end_of_type_arguments(tokens_, at_);
    if (token[0] == '#' && is_cpp_) {
      end_line();
      directive_ = at_;
    }
    const bool closes_block = token == "}" && is_inside(kBlock);
    const bool opens_list =
        is_inside('{') || is_any(before(), {"=", ",", "(", "return"}) || (before() == "]" && !is_cpp_);
    const bool opens_block = token == "{" && !opens_list;
    if (closes_block) {
      depth_ = std::max(0, depth_ - 1);
      end_line();
    }
    write(token);
    if (opens_block) {
      open_.back() = kBlock;
      ++depth_;
    }
    const bool goes_on = is_any(after(), {"else", "catch", "finally", ";", ")", ","});
    if (opens_block || (closes_block && !goes_on) || (token == ";" && !is_inside('(')) || token.starts_with("//") ||
        ends_directive() || (token == ":" && ends_label()))
      end_line();
  }

  static constexpr char kBlock = 'B';
  static constexpr size_t kNoDirective = SIZE_MAX;

  bool is_python_;
  bool is_cpp_;
  std::vector<std::string> tokens_;
  size_t at_ = 0;
  int depth_ = 0;
  std::string open_;  // the brackets, with kBlock for the brace of a block
  size_t type_arguments_end_ = 0;
  size_t directive_ = kNoDirective;  // the place of the one on this line
  std::string text_;
};

}  // namespace

std::string lay_out_code(std::string_view words, std::string_view language) {
  if (language.empty()) return std::string(words);
  return CodeWriter(words, language).run();
}

}  // namespace cognate::tokenize
