#include "syntax/outline/swallowed.h"

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "syntax/functions.h"

namespace cognate::syntax {
namespace {

std::string_view line_from(std::string_view text, size_t start) {
  return text.substr(start, text.find('\n', start) - start);
}

/// The name in `def self.name?(a)` or `function &name()`, given what follows the keyword. Empty if there is none.
std::string_view name_after_keyword(std::string_view rest) {
  if (!rest.starts_with(' ')) return {};
  rest.remove_prefix(std::min(rest.find_first_not_of(" &"), rest.size()));
  if (rest.starts_with("self.")) rest.remove_prefix(std::string_view("self.").size());
  size_t size = std::ranges::find_if_not(rest, is_word_part) - rest.begin();
  if (size > 0 && (is_any(rest.substr(size, 1), {"?", "!"}) || rest.substr(size, 2) == "=(")) ++size;
  const bool has_parameters = is_any(trimmed(rest.substr(size)).substr(0, 1), {"(", "<", ""});
  return has_parameters ? rest.substr(0, size) : "";
}

bool starts_with_word(std::string_view code, std::string_view word) {
  return code.starts_with(word) && (code.size() == word.size() || !is_word_part(code[word.size()]));
}

/// The lines that are indented further than the first, which starts at `start`, and the one that closes them.
std::string_view indented_block(std::string_view text, size_t start) {
  const std::string_view first = line_from(text, start);
  const size_t indent = first.find_first_not_of(" \t");
  size_t end = start + first.size();
  for (size_t next = end + 1; next < text.size(); next += line_from(text, next).size() + 1) {
    const std::string_view line = line_from(text, next);
    const std::string_view code = trimmed(line);
    if (code.empty()) continue;
    const size_t depth = line.find_first_not_of(" \t");
    const auto starts_with = [&](std::string_view word) { return starts_with_word(code, word); };
    const bool closes = depth == indent && (code[0] == '}' || starts_with("end"));
    const bool goes_on = depth > indent || (depth == indent &&
                                            (code[0] == '{' || code[0] == ')' ||
                                             std::ranges::any_of(split_list("where rescue else ensure"), starts_with)));
    if (closes || goes_on) end = next + line.size();
    if (!goes_on) break;
  }
  return trimmed(text.substr(start, end - start));
}

}  // namespace

void add_swallowed(const Tree& tree, Sketch& sketch) {
  const std::string_view text = tree.text();
  const auto span = [&](std::string_view part) {
    return Span{static_cast<uint32_t>(part.begin() - text.begin()), static_cast<uint32_t>(part.end() - text.begin())};
  };
  std::unordered_set<uint32_t> named;
  for (const FunctionSketch& function : sketch.functions) named.insert(function.name.start);
  std::vector<uint32_t> open;  // the ends of those added around this place
  size_t line_end = 0;
  for (NodeId node = 1; node < tree.size(); ++node) {
    if (tree.first_child(node) != kNoNode || !is_any(tree.text(node), {"fn", "def", "function"}) ||
        tree[node].start < line_end || (!tree[node].named && !tree.has(tree.parent(node), kDamaged))) {
      continue;
    }
    const std::string_view rest = line_from(text, tree[node].end);
    line_end = span(rest).end;
    const std::string_view name = name_after_keyword(rest);
    while (!open.empty() && open.back() <= tree[node].start) open.pop_back();
    if (name.empty() || named.contains(span(name).start) || open.size() > kMaxFunctionNesting) continue;
    const std::string_view code = indented_block(text, text.rfind('\n', tree[node].start) + 1);
    open.push_back(span(code).end);
    if (code.ends_with('}') || code.ends_with("end")) {
      sketch.functions.push_back({span(code), span(name), span(code).start, {}, {}, {}});
    } else if (!code.ends_with(';')) {
      sketch.unclosed.push_back(span(code).start);
    }
  }
}

}  // namespace cognate::syntax
