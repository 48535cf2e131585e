#include "syntax/scans/script_extents.h"

namespace cognate::syntax::scans {
namespace {

/// The index after a literal, with the expressions in it if it is a template.
int after_template(const Tokens& tokens, int index) {
  for (int depth = 0; index < tokens.size(); ++index) {
    if (!tokens.is_literal(index)) continue;
    depth += (tokens[index].ends_with("${") ? 1 : 0) - (tokens[index].starts_with('}') ? 1 : 0);
    if (depth <= 0) break;
  }
  return index + 1;
}

/// Whether the parentheses hold the parameters of a function's type, and not a type.
bool holds_parameters(const Tokens& tokens, int open) {
  return is_any(tokens[open + 1], {")", "."}) || is_any(tokens[tokens.after(open + 1)], {":", "?", ","}) ||
         tokens.partner(open) == open + 2;
}

bool is_type_prefix(const Tokens& tokens, int index) {
  if (is_any(tokens[index], {"|", "&", "?", "-"}) || tokens.opens(index, "<")) return true;
  return is_any(tokens[index], {"typeof", "keyof", "readonly", "new", "unique", "infer", "asserts", "abstract"}) &&
         (tokens.is_word(index + 1) || is_any(tokens[index + 1], {"(", "[", "<"}));
}

int after_type_suffixes(const Tokens& tokens, int index) {
  while (true) {
    const bool is_argument = tokens.opens(index, "<") || tokens.opens(index, "[") || tokens[index - 1] == "import";
    if (tokens[index] == "." && tokens.is_word(index + 1)) {
      index += 2;
    } else if (is_argument && !tokens.starts_line(index)) {
      index = tokens.after(index);
    } else {
      return index;
    }
  }
}

/// Of JSX.
int after_element(const Tokens& tokens, int index, int64_t& steps) {
  bool in_closing_tag = false;
  for (int depth = 0; index < tokens.size() && --steps > 0;
       index = tokens[index] == "{" ? tokens.after(index) : index + 1) {
    if (tokens[index] == "}" || (tokens[index] == ";" && tokens.starts_line(index + 1) && tokens[index - 2] != "&"))
      break;
    if (tokens[index] == "<") {
      in_closing_tag = tokens[index + 1] == "/";
      depth += in_closing_tag ? 0 : 1;
    } else if (tokens[index] == ">" && (in_closing_tag || tokens[index - 1] == "/") && --depth == 0) {
      return index + 1;
    }
  }
  return kNoToken;
}

/// Whether a semicolon is understood before the token.
bool starts_statement(const Tokens& tokens, int index) {
  if (!tokens.starts_line(index) ||
      !(ends_operand(tokens, index - 1) || is_any(tokens[index - 1], {">", "!"}) ||
        (is_any(tokens[index - 1], {"+", "-"}) && tokens[index - 2] == tokens[index - 1]))) {
    return false;
  }
  if (tokens.is_word(index)) return !is_any(tokens[index], {"in", "instanceof"});
  return tokens.is_literal(index) || is_any(tokens[index], {"@", "#", "{"});
}

}  // namespace

bool ends_operand(const Tokens& tokens, int index) {
  if (tokens.is_literal(index)) return !tokens[index].ends_with("${");
  if (!tokens.is_word(index)) return is_any(tokens[index], {")", "]", "}"});
  return tokens[index - 1] == "." ||
         !is_any(tokens[index], {"return", "async", "await", "yield", "default", "new", "as", "typeof", "else", "case",
                                 "in", "of", "throw", "satisfies"});
}

bool asks(const Tokens& tokens, int index) {
  return tokens[index] == "?" && tokens[index - 1] != "?" &&
         !is_any(tokens[index + 1], {"?", ".", ":", ",", ")", ";", "="});
}

int after_type(const Tokens& tokens, int index) {
  int conditions = 0;  // each `extends` is followed by a `?` and a `:`
  while (true) {
    while (is_type_prefix(tokens, index)) index = tokens.after(index);
    if (!tokens.is_word(index) && !tokens.is_literal(index) && tokens.partner(index) < index) return index;
    const bool is_function = tokens.opens(index, "(") && holds_parameters(tokens, index);
    index = after_type_suffixes(tokens, tokens.is_literal(index) ? after_template(tokens, index) : tokens.after(index));
    const std::string_view next = tokens[index];
    const bool branches = conditions > 0 && is_any(next, {"?", ":"});
    if (!branches && !is_any(next, {"|", "&", "is", "extends"}) && !(is_function && next == "=>")) return index;
    if (is_any(next, {"|", "&"}) && tokens[index + 1] == next) return index;
    if (next == "is" && tokens.starts_line(index)) return index;
    conditions += (next == "extends" ? 1 : 0) - (next == ":" ? 1 : 0);
    ++index;
  }
}

int after_signature(const Tokens& tokens, int index) {
  if (tokens.opens(index, "<")) index = tokens.after(index);
  if (!tokens.opens(index, "(")) return kNoToken;
  index = tokens.after(index);
  if (tokens[index] == ":") index = after_type(tokens, index + 1);
  return tokens[index] == "%" && tokens[index + 1] == "checks" ? index + 2 : index;
}

int after_expression(const Tokens& tokens, int index, int64_t& steps) {
  const int first = index;
  for (int questions = 0; --steps > 0;) {
    const std::string_view text = tokens[index];
    if (index >= tokens.size() || is_any(text, {",", ";", ")", "]"}) || text.starts_with('}') ||
        (index > first && starts_statement(tokens, index))) {
      return index;
    }
    const int signature = text == "(" && !ends_operand(tokens, index - 1) ? after_signature(tokens, index) : kNoToken;
    const bool may_be_element = text == "<" && !ends_operand(tokens, index - 1) && tokens[index - 1] != "<" &&
                                tokens[after_signature(tokens, index)] != "=>";
    if (const int end = may_be_element ? after_element(tokens, index, steps) : kNoToken; end != kNoToken) {
      index = end;
    } else if (tokens[signature] == "=>") {
      index = signature;
    } else if (is_any(text, {"as", "satisfies"}) && ends_operand(tokens, index - 1)) {
      index = after_type(tokens, index + 1);
    } else {
      questions += (asks(tokens, index) ? 1 : 0) - (text == ":" ? 1 : 0);
      if (questions < 0) return index;
      index = tokens.is_literal(index) ? after_template(tokens, index) : tokens.after(index);
    }
  }
  return kNoToken;
}

}  // namespace cognate::syntax::scans
