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

bool is_remark(const Tree& tree, NodeId node) { return tree.has(node, kComment | kDocstring); }

/// In their order, with each comment and docstring as one.
std::vector<NodeId> leaves_and_remarks(const Tree& tree) {
  std::vector<NodeId> nodes;
  for (NodeId node = 0; node < tree.size(); ++node) {
    const bool own = tree[node].start >= tree.source_start() && tree[node].end <= tree.source_end();
    if (!own || tree.is_inside(node, kComment | kDocstring)) continue;
    if (tree.first_child(node) == kNoNode || is_remark(tree, node)) nodes.push_back(node);
  }
  return nodes;
}

/// Copies code into an Obfuscation, from left to right. What it is given to replace are parts of that code.
class Obfuscator {
 public:
  explicit Obfuscator(std::string_view code) : rest_(code) {}
  explicit Obfuscator(const Tree& tree)
      : rest_(tree.text().substr(tree.source_start(), tree.source_end() - tree.source_start())) {}

  void drop_remark(const Tree& tree, NodeId node) {
    pass(tree.text(node));
    std::string& code = result_.code;
    if (!tree.has(node, kComment)) code += R"("")";
    if (!code.empty() && !rest_.empty() && is_word_part(code.back()) && is_word_part(rest_.front())) code += ' ';
  }

  /// `placeholder` must outlive it.
  void hide(std::string_view name, std::string_view placeholder) {
    pass(name);
    const auto [entry, is_new] = places_.try_emplace(placeholder, places_.size());
    if (is_new) result_.names.push_back({std::string(placeholder), std::string(name)});
    result_.uses.push_back({entry->second, result_.code.size()});
    result_.code += placeholder;
  }

  void note_placeholders(std::string_view text) {
    for (std::string_view word : words_of(text)) {
      if (word.starts_with('$')) word.remove_prefix(1);
      if (is_placeholder(word)) hide(word, word);
    }
  }

  Obfuscation finish() {
    result_.code += rest_;
    return std::move(result_);
  }

 private:
  /// Copies up to `part`, and leaves that out.
  void pass(std::string_view part) {
    const size_t before = part.data() - rest_.data();
    result_.code += rest_.substr(0, before);
    rest_.remove_prefix(before + part.size());
  }

  std::string_view rest_;
  Obfuscation result_;
  std::map<std::string_view, size_t> places_;
};

}  // namespace

Obfuscation obfuscate(std::string_view code, std::string_view language, double probability, Random random,
                      Grammars grammars) {
  const std::optional<Tree> tree = parse_if_possible(code, language, grammars);
  if (!tree) return {std::string(code)};
  const auto kinds = declared_names(*tree);
  std::vector<NodeId> tokens;
  std::vector<NodeId> edits;  // those, and the comments and docstrings
  std::map<std::string_view, std::string> placeholders;
  for (const NodeId node : leaves_and_remarks(*tree)) {
    if (is_remark(*tree, node)) {
      edits.push_back(node);
    } else if ((tree->has(node, kName) || tree->type(node).find("identifier") != std::string_view::npos) &&
               kinds.contains(tree->text(node))) {
      tokens.push_back(edits.emplace_back(node));
      if (random.with(tree->text(node)).chance(probability)) placeholders[tree->text(node)];
    }
  }
  if (placeholders.empty() && !tokens.empty()) placeholders[tree->text(random.pick(tokens))];

  Obfuscator result(*tree);
  std::map<std::string_view, int> counts;
  for (const NodeId node : edits) {
    if (is_remark(*tree, node)) result.drop_remark(*tree, node);
    const auto chosen = placeholders.find(tree->text(node));
    if (chosen == placeholders.end()) continue;
    auto& [name, placeholder] = *chosen;
    if (placeholder.empty()) {
      do {
        placeholder = fmt::format("{}_{}", kinds.at(name), counts[kinds.at(name)]++);
      } while (code.find(placeholder) != std::string_view::npos);
    }
    result.hide(tree->text(node), placeholder);
  }
  return result.finish();
}

Obfuscation find_placeholders(std::string_view code, std::string_view language, Grammars grammars) {
  const std::optional<Tree> tree = parse_if_possible(code, language, grammars);
  if (!tree) {
    Obfuscator result(code);
    result.note_placeholders(code);
    return result.finish();
  }
  Obfuscator result(*tree);
  for (const NodeId node : leaves_and_remarks(*tree)) {
    if (is_remark(*tree, node)) {
      result.drop_remark(*tree, node);
    } else if (!tree->has(node, kString) && tree->type(node).find("string") == std::string_view::npos) {
      result.note_placeholders(tree->text(node));
    }
  }
  return result.finish();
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
