#include "syntax/outline/components.h"

#include <algorithm>

#include "base/text.h"

namespace cognate::syntax {
namespace {

constexpr std::string_view kMarkupSpace = " \t\r\n\f";

struct Tag {
  std::string_view name;
  std::string_view lang;
  std::string_view type;
  size_t end = 0;  // after its `>`
  bool closes_itself = false;
};

/// After the `}` that closes the expression at `open`, or after `open` if none does on that line.
size_t skip_expression(std::string_view text, size_t open) {
  constexpr size_t kLongest = 1000;
  int depth = 0;
  for (size_t at = open; at < std::min(text.size(), open + kLongest) && text[at] != '\n'; ++at) {
    depth += static_cast<int>(text[at] == '{') - static_cast<int>(text[at] == '}');
    if (depth == 0) return at + 1;
  }
  return open + 1;
}

size_t find_or_end(std::string_view text, std::string_view wanted, size_t from) {
  return std::min(text.find(wanted, from), text.size());
}

/// Reads an attribute's value, and moves `at` past it.
std::string_view read_value(std::string_view text, size_t& at) {
  const size_t start = at;
  if (is_any(text.substr(at, 1), {"\"", "'"})) {
    const size_t close = find_or_end(text, text.substr(at, 1), at + 1);
    at = std::min(close + 1, text.size());
    return text.substr(start + 1, close - start - 1);
  }
  if (text.substr(at).starts_with('{')) at = skip_expression(text, at);
  at = std::min(text.find_first_of(" \t\r\n\f>", at), text.size());
  return text.substr(start, at - start);
}

Tag read_tag(std::string_view text, size_t open) {
  const auto word_end = [&](size_t from) { return std::min(text.find_first_of(" \t\r\n\f/>=", from), text.size()); };
  const auto skip_space = [&](size_t from) {
    return std::min(text.find_first_not_of(kMarkupSpace, from), text.size());
  };
  size_t at = word_end(open + 1);
  Tag tag;
  tag.name = text.substr(open + 1, at - open - 1);
  while ((at = skip_space(at)) < text.size() && text[at] != '>') {
    const std::string_view key = text.substr(at, word_end(at + 1) - at);
    tag.closes_itself = key == "/";
    at = skip_space(at + key.size());
    if (!text.substr(at).starts_with('=')) continue;
    at = skip_space(at + 1);
    const std::string_view value = read_value(text, at);
    if (key == "lang") tag.lang = value;
    if (key == "type") tag.type = value;
  }
  tag.end = std::min(at + 1, text.size());
  return tag;
}

const Language* language_of_script(const Tag& tag) {
  std::string_view name = tag.lang.empty() ? tag.type.substr(tag.type.find('/') + 1) : tag.lang;
  if (is_any(name, {"", "module", "babel", "ecmascript"})) name = "javascript";
  return language_named(name);
}

}  // namespace

std::vector<Script> scripts_of_component(std::string_view source) {
  const std::string lower = lower_case(source);
  const std::string_view text = lower;
  std::vector<Script> scripts;
  int line = 1;
  size_t counted = 0;
  for (size_t at = 0; (at = text.find_first_of("<{", at)) != std::string_view::npos && at + 1 < text.size();) {
    if (text[at] == '{') {
      at = skip_expression(text, at);
    } else if (text.substr(at).starts_with("<!--")) {
      at = find_or_end(text, "-->", at + 2);
    } else if (text[at + 1] < 'a' || text[at + 1] > 'z') {
      ++at;
    } else {
      const Tag tag = read_tag(text, at);
      at = tag.end;
      if (tag.closes_itself || !is_any(tag.name, {"script", "style", "textarea", "docs"})) continue;
      at = find_or_end(text, "</" + std::string(tag.name), at);
      const std::string_view content = source.substr(tag.end, at - tag.end);
      const Language* language = tag.name == "script" ? language_of_script(tag) : nullptr;
      if (language == nullptr || is_blank(content)) continue;
      line += static_cast<int>(std::ranges::count(text.substr(counted, tag.end - counted), '\n'));
      counted = tag.end;
      scripts.push_back({std::string(content), language, line});
    }
  }
  return scripts;
}

}  // namespace cognate::syntax
