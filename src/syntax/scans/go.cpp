#include "syntax/scans/scan.h"

namespace cognate::syntax::scans {
namespace {

/// The last word before the type's arguments.
Span receiver_type(const Tokens& tokens, int open) {
  int last = tokens.before(tokens.partner(open));
  while (last > open && !tokens.is_word(last)) last = tokens.before(last);
  return last > open ? tokens.span(last, last) : Span{};
}

/// The index after the results, which start at `index`.
int after_results(const Tokens& tokens, int index) {
  const auto is_body = [&] { return tokens[index] == "{" && !is_any(tokens[index - 1], {"struct", "interface"}); };
  while (!tokens.starts_line(index) && tokens[index] != ";" && !is_body()) index = tokens.after(index);
  return index;
}

}  // namespace

Sketch go(const Tokens& tokens) {
  Sketch sketch;
  for (int start = 0; start < tokens.size(); ++start) {
    if (tokens[start] != "func" || !(tokens.starts_line(start) || tokens[start - 1] == ";")) continue;
    const bool is_method = tokens.opens(start + 1, "(");
    const int name = is_method ? tokens.after(start + 1) : start + 1;
    const int parameters = !is_method && tokens.opens(name + 1, "[") ? tokens.after(name + 1) : name + 1;
    if (!tokens.is_word(name) || is_any(tokens[name], {"func", "chan"}) || tokens[parameters] != "(") continue;
    const int body = after_results(tokens, tokens.after(parameters));
    FunctionSketch function;
    function.declaration = tokens.span(start, start).start;
    if (tokens[body] == "{" ? !tokens.opens(body, "{") : !tokens.opens(parameters, "(")) {
      sketch.unclosed.push_back(function.declaration);
      continue;
    }
    // One that is written in assembly has no body.
    function.code = tokens.span(start, tokens[body] == "{" ? tokens.partner(body) : body - 1);
    function.name = tokens.span(name, name);
    if (is_method) function.qualifiers.push_back(receiver_type(tokens, start + 1));
    sketch.functions.push_back(std::move(function));
  }
  return sketch;
}

}  // namespace cognate::syntax::scans
