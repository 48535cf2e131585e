#include "augment/obfuscation.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <map>
#include <optional>

#include "base/text.h"
#include "syntax/functions.h"
#include "syntax/scopes.h"

namespace cognate::augment {
namespace {

using namespace syntax;

std::optional<Tree> parse_if_possible(std::string_view code, std::string_view language, Grammars grammars) {
  if (!has_grammar(language, grammars)) return std::nullopt;
  auto parsed = parse_whole(code, language, grammars);
  auto* tree = std::get_if<Tree>(&parsed);
  return tree == nullptr ? std::nullopt : std::optional(std::move(*tree));
}

/// For each name, the start of its placeholder.
std::map<std::string_view, std::string_view> declared_names(const Tree& tree) {
  std::map<std::string_view, std::string_view> kinds;
  for (const Binding& binding : Scopes(tree).bindings) {
    // What a program imports is not its own to name.
    NodeId node = binding.occurrences.front().node;
    while (node != kNoNode && tree.type(node).find("import") == std::string_view::npos) node = tree.parent(node);
    if (node == kNoNode) kinds[binding.name] = "VAR";
  }
  for (NodeId node = 0; node < tree.size(); ++node) {
    if (tree.has(node, kFunction)) kinds[tree.text(tree.language().function_name(tree, node))] = "FUNC";
  }
  for (NodeId node = 1; node < tree.size(); ++node) {
    if (!tree.has(node, kMembers) && tree.type(node) != "class_body") continue;
    const NodeId own = tree.child(node, "name");
    kinds[tree.text(own != kNoNode ? own : tree.child(tree.parent(node), "name"))] = "CLASS";
  }
  std::erase_if(kinds, [](const auto& entry) {
    return entry.first.starts_with("__") || is_any(entry.first, {"", "_", "self", "cls", "constructor"});
  });
  return kinds;
}

}  // namespace

Obfuscation obfuscate(std::string_view code, std::string_view language, double probability, Random random,
                      Grammars grammars) {
  const std::optional<Tree> tree = parse_if_possible(code, language, grammars);
  if (!tree) return {std::string(code), {}};
  const auto kinds = declared_names(*tree);
  std::vector<NodeId> tokens;
  std::vector<NodeId> edits;  // those, and the comments and docstrings
  std::map<std::string_view, std::string> placeholders;
  for (NodeId node = 0; node < tree->size(); ++node) {
    const bool own = (*tree)[node].start >= tree->source_start() && (*tree)[node].end <= tree->source_end();
    if (!own || tree->is_inside(node, kComment | kDocstring)) continue;
    if (tree->has(node, kComment | kDocstring)) {
      edits.push_back(node);
    } else if (tree->first_child(node) == kNoNode &&
               (tree->has(node, kName) || tree->type(node).find("identifier") != std::string_view::npos) &&
               kinds.contains(tree->text(node))) {
      tokens.push_back(edits.emplace_back(node));
      if (random.with(tree->text(node)).chance(probability)) placeholders[tree->text(node)];
    }
  }
  if (placeholders.empty() && !tokens.empty()) placeholders[tree->text(random.pick(tokens))];

  Obfuscation result;
  std::map<std::string_view, int> counts;
  size_t done = tree->source_start();
  const auto replace = [&](NodeId node, std::string_view text) {
    result.code.append(tree->text().substr(done, (*tree)[node].start - done)).append(text);
    done = (*tree)[node].end;
  };
  for (const NodeId token : edits) {
    if (tree->has(token, kComment | kDocstring)) replace(token, tree->has(token, kComment) ? "" : R"("")");
    const auto chosen = placeholders.find(tree->text(token));
    if (chosen == placeholders.end()) continue;
    auto& [name, placeholder] = *chosen;
    if (placeholder.empty()) {
      do {
        placeholder = fmt::format("{}_{}", kinds.at(name), counts[kinds.at(name)]++);
      } while (code.find(placeholder) != std::string_view::npos);
      result.names.push_back({placeholder, std::string(name)});
    }
    replace(token, placeholder);
  }
  result.code += tree->text().substr(done, tree->source_end() - done);
  return result;
}

std::string find_function_name(std::string_view code, std::string_view language, Grammars grammars) {
  // The usual starts need no parsing, which code that has lost its line breaks may not survive.
  std::string_view rest = trimmed(code);
  if (rest.starts_with("async ")) rest = trimmed(rest.substr(6));
  for (const std::string_view keyword : {"def ", "function ", "function("}) {
    if (!rest.starts_with(keyword)) continue;
    const std::string_view name = trimmed(rest.substr(0, rest.find('(')).substr(keyword.size() - 1));
    if (std::ranges::all_of(name, is_word_part)) return std::string(name);
  }
  const std::optional<Tree> tree = parse_if_possible(code, language, grammars);
  const NodeId function = tree ? sole_function(*tree) : kNoNode;
  return function == kNoNode ? "" : std::string(tree->text(tree->language().function_name(*tree, function)));
}

std::string without_name(std::string_view code, std::string_view name) {
  std::string text;
  size_t done = 0;
  std::string_view previous;
  // Ruby's names may end in `?`, `!` or `=`.
  const std::vector<std::string_view> parts = words_of(name);
  if (!parts.empty()) name.remove_prefix(parts.front().data() - name.data());
  for (const std::string_view word : words_of(code)) {
    const size_t start = word.data() - code.data();
    const bool is_name =
        !parts.empty() && start >= done && word == parts.front() && code.substr(start).starts_with(name);
    const std::string_view before = is_name ? trimmed(code.substr(0, start)) : "";
    const bool is_member = before.ends_with('.') || before.ends_with("->");
    // The first may be the declaration, as in `A.prototype.f = function`.
    if (is_name && (done == 0 || !is_member || is_any(previous, {"this", "self", "cls"}))) {
      text.append(code.substr(done, start - done)).append("x");
      done = start + name.size();
    }
    previous = word;
  }
  return text.append(code.substr(done));
}

}  // namespace cognate::augment
