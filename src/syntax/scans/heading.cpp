#include "syntax/scans/heading.h"

#include <algorithm>

namespace cognate::syntax::scans {
namespace {

using Declares = Heading::Declares;

bool is_attribute_word(std::string_view word) { return is_any(word, {"__attribute__", "__attribute", "__declspec"}); }

/// Whether parentheses after it cannot hold a function's parameters.
bool is_no_function_name(std::string_view word, Lexis lexis) {
  static const auto words = split_list(
      "noexcept throw decltype alignas _Alignas alignof requires sizeof explicit typeof __typeof__ __typeof asm "
      "__asm__ __asm _Pragma __pragma _Atomic static_assert void int char bool long short unsigned float double auto "
      "const constexpr inline static");
  if (is_any(word, {"if", "for", "while", "switch", "catch", "return", "else"})) return true;
  return lexis == Lexis::kJava ? is_any(word, {"synchronized", "try"})
                               : is_attribute_word(word) || is_listed(word, words);
}

/// The index after Java's annotation, or `index` if none starts there.
int after_annotation(const Tokens& tokens, int index) {
  if (tokens[index] != "@" || !tokens.is_word(index + 1) || tokens[index + 1] == "interface") return index;
  for (index += 2; tokens[index] == "." && tokens.is_word(index + 1);) index += 2;
  return tokens.opens(index, "(") ? tokens.after(index) : index;
}

/// The index after the `requires` clause that starts at `index`.
int after_constraint(const Tokens& tokens, int index) {
  while (is_any(tokens[index], {"requires", "&", "|", "::", "!"})) {
    while (is_any(tokens[index], {"requires", "&", "|", "::", "!"})) ++index;
    index = tokens.after(index);
    if (tokens.opens(index, "<") || (tokens.opens(index, "{") && tokens[index - 1] == ")")) index = tokens.after(index);
  }
  return index;
}

class HeadingReader {
 public:
  HeadingReader(const Tokens& tokens, int first, int brace, Lexis lexis)
      : tokens_(tokens), first_(first), brace_(brace), lexis_(lexis) {}

  Heading run() {
    for (int index = first_; index < brace_ && !done_;) index = read(index);
    if (keyword_ == kNoToken || function_.name > keyword_ || function_.declares == Declares::kValue) return function_;
    const std::string_view keyword = tokens_[keyword_];
    const Declares declares = keyword == "namespace" ? Declares::kNamespace
                              : keyword == "enum"    ? Declares::kEnum
                                                     : Declares::kClass;
    int start = type_name_;
    while (tokens_[start - 1] == "::" && tokens_.is_word(start - 2) && start - 2 > keyword_) start -= 2;
    return {declares, start, type_name_};
  }

 private:
  /// Returns the next index to read.
  int read(int index) {
    const std::string_view text = tokens_[index];
    if (const int next = after_annotation(tokens_, index); next > index) return next;
    if (text == "operator" && lexis_ == Lexis::kC) return read_operator(index);
    if (text == "=") {
      function_ = {Declares::kValue};
      done_ = true;
    } else if (ends_declarator(index)) {
      done_ = true;
      for (int rest = index; rest < brace_; rest = tokens_.after(rest))
        function_.has_initializers |= tokens_[rest] == ":";
    } else if (text == "requires" && lexis_ == Lexis::kC && tokens_[index - 1] == ">") {
      return after_constraint(tokens_, index);
    } else if (text == ":" || (text == "template" && tokens_[index - 1] != "::")) {
      function_ = {};  // what came before was a label or a macro
      best_score_ = 0;
    } else if (is_type_keyword(index)) {
      keyword_ = index;
      type_name_ = kNoToken;
    } else if (tokens_.is_word(index)) {
      read_word(index);
    } else if (tokens_.opens(index, "(") && is_any(tokens_[tokens_.after(index)], {"(", "["})) {
      read_nested_declarator(index);
    }
    return tokens_.after(index);
  }

  bool ends_declarator(int index) const {
    const std::string_view text = tokens_[index];
    if (text == ":" && is_any(tokens_[index - 1], {"public", "protected", "private", "slots", "Q_SLOTS"})) return false;
    if (lexis_ == Lexis::kJava && is_any(text, {"extends", "implements", "permits", "throws"})) return true;
    const bool has_function = function_.name != kNoToken;
    if (text == "requires") return has_function && function_.name > keyword_ && tokens_[index - 1] != ">";
    return (text == ":" && (has_function || keyword_ != kNoToken)) || (text == "->" && has_function);
  }

  bool is_type_keyword(int index) const {
    const std::string_view text = tokens_[index];
    if (tokens_[index - 1] == "enum" || tokens_[index - 1] == "." || tokens_[index + 1] == "(") return false;
    if (lexis_ == Lexis::kC) return is_any(text, {"class", "struct", "union", "enum", "namespace"});
    return is_any(text, {"class", "interface", "enum", "record"}) && tokens_.is_word(index + 1);
  }

  void read_word(int index) {
    const int next = tokens_.opens(index + 1, "<") ? tokens_.after(index + 1) : index + 1;
    const bool is_called = tokens_.opens(next, "(");
    const bool follows_keyword = keyword_ != kNoToken && (type_name_ == kNoToken || tokens_[keyword_] == "namespace");
    if (!is_called || (follows_keyword && lexis_ == Lexis::kJava)) {
      const bool is_suffix =
          type_name_ != kNoToken && (tokens_[index] == "final" || tokens_[index].ends_with("_FINAL"));
      if (!is_suffix) type_name_ = index;
    } else if (!follows_keyword && !is_no_function_name(tokens_[index], lexis_)) {
      // As in `max PREVENT_MACRO_SUBSTITUTION ()`.
      const bool is_filler = looks_like_macro(tokens_[index]) && index > first_ && tokens_.is_word(index - 1) &&
                             tokens_[index].find("PREVENT") != std::string_view::npos;
      const int name = is_filler ? index - 1 : index;
      consider(tokens_[name - 1] == "~" ? name - 1 : name, name, index);
    }
  }

  int read_operator(int index) {
    int parameters = tokens_[index + 1] == "(" ? tokens_.after(index + 1) : index + 1;
    while (parameters < brace_ && tokens_[parameters] != "(") {
      parameters =
          tokens_.is_word(parameters - 1) && parameters > index + 1 ? tokens_.after(parameters) : parameters + 1;
    }
    function_ = {Declares::kFunction, index, std::min(parameters, brace_) - 1};
    best_score_ = kCertain;
    return tokens_.after(parameters);
  }

  /// `(max)()`, `(*handler(int))(int)` or `(&row(int))[3]`.
  void read_nested_declarator(int open) {
    int name = kNoToken;
    for (int index = open + 1; index < tokens_.partner(open) && tokens_[index] != "("; index = tokens_.after(index)) {
      if (tokens_[index] == ",") return;
      if (tokens_.is_word(index)) name = index;
    }
    const bool is_alone = name == open + 1 || tokens_[name - 1] == "::";
    const bool is_argument = function_.name == open - 1 && looks_like_macro(tokens_[open - 1]);
    if (name == kNoToken || (tokens_[name + 1] != "(" && !(is_alone && tokens_[tokens_.after(open)] == "(")) ||
        (function_.name != kNoToken && function_.name != open - 1 && !looks_like_macro(tokens_[function_.name])) ||
        (tokens_[tokens_.after(open)] == "[" && tokens_[open + 1] != "&" && tokens_[open + 1] != "*") ||
        (is_argument && is_alone && tokens_.gap(open).empty())) {
      return;
    }
    function_ = {Declares::kFunction, name, name};
    best_score_ = kCertain - 1;
  }

  /// Of several names with parentheses, a function's is not in capitals, and follows a type.
  void consider(int name, int name_end, int word) {
    const std::string_view previous = word > first_ ? tokens_[word - 1] : ")";
    const bool follows_type = !is_any(previous, {")", "const", "noexcept", "override", "final"});
    const int score = 1 + (looks_like_macro(tokens_[name_end]) ? 0 : 2) + (follows_type ? 1 : 0);
    if (score < best_score_) return;
    best_score_ = score;
    function_ = {Declares::kFunction, name, name_end};
  }

  static constexpr int kCertain = 5;

  const Tokens& tokens_;
  const int first_;
  const int brace_;
  const Lexis lexis_;
  Heading function_;
  int best_score_ = 0;
  int keyword_ = kNoToken;  // such as `class`
  int type_name_ = kNoToken;
  bool done_ = false;
};

/// Whether a macro without a semicolon, a label or a directive ends before `index`.
bool starts_afresh(const Tokens& tokens, int index, int name) {
  if (is_any(tokens[index - 1], {":", "{", "}"})) return true;
  if (!tokens.starts_line(index)) return false;
  const std::string_view gap = tokens.gap(index);
  const int previous = tokens[index - 1] == ")" ? tokens.before(index) - 1 : index - 1;
  const bool follows_call = previous < index - 1 && !is_no_function_name(tokens[previous], Lexis::kC);
  if (gap.find('#') != std::string_view::npos || std::ranges::count(gap, '\n') > 1) {
    return index < name || follows_call || looks_like_macro(tokens[previous]) ||
           gap.find('#') != std::string_view::npos;
  }
  return index < name && (follows_call || tokens[previous].find("NAMESPACE") != std::string_view::npos);
}

/// The index after the attribute or annotation that starts at `index`, or `index`.
int after_decorator(const Tokens& tokens, int index) {
  if (tokens.opens(index, "[") && tokens[index + 1] == "[") return tokens.after(index);
  if (is_attribute_word(tokens[index]) && tokens.opens(index + 1, "(")) return tokens.after(index + 1);
  return after_annotation(tokens, index);
}

/// The index after what stands before a function's code, as `template <>` does; or `index`.
int after_preamble(const Tokens& tokens, int index, int code) {
  if (tokens[index] == "template" && tokens.opens(index + 1, "<")) {
    const int next = tokens.after(index + 1);
    return tokens[next] == "requires" ? after_constraint(tokens, next) : next;
  }
  if (index != code) return index;
  if (tokens[index] == "extern" && tokens.is_literal(index + 1)) return index + 2;
  return tokens[index] == "friend" ? index + 1 : index;
}

}  // namespace

bool looks_like_macro(std::string_view word) {
  return word.size() > 1 && std::ranges::all_of(word, [](char letter) {
           return letter == '_' || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9');
         });
}

Heading read_heading(const Tokens& tokens, int first, int brace, Lexis lexis) {
  return HeadingReader(tokens, first, brace, lexis).run();
}

FunctionSketch sketch_heading(const Tokens& tokens, int first, const Heading& heading, Lexis lexis) {
  FunctionSketch function;
  function.name = tokens.span(heading.name, heading.name_end);
  int name = heading.name;
  while (tokens[name - 1] == "::" && name - 2 >= first) {
    const int scope = tokens[name - 2] == ">" ? tokens.before(name - 1) - 1 : name - 2;
    if (scope < first || !tokens.is_word(scope)) break;
    function.qualifiers.push_back(tokens.span(scope, scope));
    name = scope;
  }
  std::ranges::reverse(function.qualifiers);
  int declaration = first;
  int code = first;
  for (int index = first; index <= name;) {
    if (lexis == Lexis::kC && index > code && starts_afresh(tokens, index, name)) {
      declaration = code = index;
      function.decorators.clear();
    }
    const int preamble_end = lexis == Lexis::kC ? after_preamble(tokens, index, code) : index;
    const int decorator_end = after_decorator(tokens, index);
    if (preamble_end > index) code = std::min(preamble_end, name);
    if (decorator_end > index) function.decorators.push_back(tokens.span(index, decorator_end - 1));
    index = std::max({preamble_end, decorator_end, tokens.after(index)});
  }
  function.declaration = tokens.span(declaration, declaration).start;
  function.code = tokens.span(code, heading.name_end);
  return function;
}

}  // namespace cognate::syntax::scans
