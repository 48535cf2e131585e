#include "augment/obfuscation.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <map>
#include <optional>

#include "base/text.h"
#include "syntax/functions.h"
#include "syntax/placeholder.h"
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

/// In their order: the identifiers, and the comments and docstrings.
std::vector<NodeId> names_and_remarks(const Tree& tree) {
  std::vector<NodeId> nodes;
  for (NodeId node = 0; node < tree.size(); ++node) {
    const bool own = tree[node].start >= tree.source_start() && tree[node].end <= tree.source_end();
    if (!own || tree.is_inside(node, kComment | kDocstring)) continue;
    const bool is_name = tree.first_child(node) == kNoNode &&
                         (tree.has(node, kName) || tree.type(node).find("identifier") != std::string_view::npos);
    if (is_name || tree.has(node, kComment | kDocstring)) nodes.push_back(node);
  }
  return nodes;
}

/// Lists the names and the uses of an Obfuscation.
class UseList {
 public:
  explicit UseList(Obfuscation& result) : result_(result) {}

  void add(std::string_view placeholder, std::string_view original, size_t start) {
    const auto [entry, is_new] = places_.try_emplace(placeholder, places_.size());
    if (is_new) result_.names.push_back({std::string(placeholder), std::string(original)});
    result_.uses.push_back({entry->second, start});
  }

 private:
  Obfuscation& result_;
  std::map<std::string_view, size_t> places_;
};

/// Drops the remarks among `nodes`. `placeholder_of` gives what stands for a name, which must last, or else nothing.
template <typename Choose>
Obfuscation with_placeholders(const Tree& tree, const std::vector<NodeId>& nodes, const Choose& placeholder_of) {
  Obfuscation result;
  UseList uses(result);
  size_t done = tree.source_start();
  const auto replace = [&](NodeId node, std::string_view text) {
    result.code.append(tree.text().substr(done, tree[node].start - done)).append(text);
    done = tree[node].end;
  };
  for (const NodeId node : nodes) {
    if (tree.has(node, kComment | kDocstring)) {
      replace(node, tree.has(node, kComment) ? "" : R"("")");
    } else if (const std::string_view placeholder = placeholder_of(tree.text(node)); !placeholder.empty()) {
      replace(node, placeholder);
      uses.add(placeholder, tree.text(node), result.code.size() - placeholder.size());
    }
  }
  result.code += tree.text().substr(done, tree.source_end() - done);
  return result;
}

}  // namespace

Obfuscation obfuscate(std::string_view code, std::string_view language, double probability, Random random,
                      Grammars grammars) {
  const std::optional<Tree> tree = parse_if_possible(code, language, grammars);
  if (!tree) return {std::string(code)};
  const auto kinds = declared_names(*tree);
  const std::vector<NodeId> nodes = names_and_remarks(*tree);
  std::vector<NodeId> tokens;
  std::map<std::string_view, std::string> placeholders;
  for (const NodeId node : nodes) {
    if (tree->has(node, kComment | kDocstring) || !kinds.contains(tree->text(node))) continue;
    tokens.push_back(node);
    if (random.with(tree->text(node)).chance(probability)) placeholders[tree->text(node)];
  }
  if (placeholders.empty() && !tokens.empty()) placeholders[tree->text(random.pick(tokens))];

  std::map<std::string_view, int> counts;
  return with_placeholders(*tree, nodes, [&](std::string_view name) -> std::string_view {
    const auto chosen = placeholders.find(name);
    if (chosen == placeholders.end()) return {};
    std::string& placeholder = chosen->second;
    if (!placeholder.empty()) return placeholder;
    do {
      placeholder = fmt::format("{}_{}", kinds.at(name), counts[kinds.at(name)]++);
    } while (code.find(placeholder) != std::string_view::npos);
    return placeholder;
  });
}

Obfuscation find_placeholders(std::string_view code, std::string_view language, Grammars grammars) {
  if (const std::optional<Tree> tree = parse_if_possible(code, language, grammars)) {
    return with_placeholders(*tree, names_and_remarks(*tree),
                             [](std::string_view name) { return is_placeholder(name) ? name : std::string_view(); });
  }
  Obfuscation result{std::string(code)};
  UseList uses(result);
  for (const std::string_view word : words_of(code)) {
    if (is_placeholder(word)) uses.add(word, word, word.data() - code.data());
  }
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
