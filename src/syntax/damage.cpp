#include "syntax/damage.h"

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_set>
#include <utility>

#include "base/text.h"
#include "syntax/scans/scan.h"

namespace cognate::syntax {
namespace {

std::optional<Tree> tree_if_any(std::variant<Tree, ParseFailure> parsed) {
  auto* tree = std::get_if<Tree>(&parsed);
  return tree == nullptr ? std::nullopt : std::optional(std::move(*tree));
}

std::vector<Wrapper> ways_to_wrap(std::string_view source, const Language& language) {
  // A wrapper would make code of a PHP file's markup, and without one a fragment is all text.
  if (!language.opening_tag.empty()) {
    return trimmed(source).starts_with('<') || source.starts_with("#!") ? std::vector<Wrapper>(1) : language.wrappers;
  }
  std::vector<Wrapper> all = language.wrappers;
  all.insert(all.begin(), Wrapper{});
  return all;
}

/// Those of `offsets` that the tree has in text, and not in code.
std::vector<uint32_t> offsets_in_text(const Tree& tree, const std::vector<uint32_t>& offsets) {
  std::vector<uint32_t> found;
  auto next = offsets.begin();
  for (NodeId node = 1; node < tree.size(); ++node) {
    const bool is_text = tree.has(node, kString | kComment) || tree.type(node) == "jsx_text";
    for (; is_text && next != offsets.end() && *next + tree.source_start() < tree[node].end; ++next) {
      if (*next + tree.source_start() >= tree[node].start) found.push_back(*next);
    }
  }
  return found;
}

/// A tree without errors, if the grammar stumbles only on characters that stand in text.
std::optional<Tree> parse_without_hazards(std::string_view source, const Language& language, Wrapper wrapper) {
  const std::vector<uint32_t> hazards =
      language.hazards == nullptr ? std::vector<uint32_t>() : language.hazards(source);
  if (hazards.empty()) return std::nullopt;
  std::optional<Tree> tree = tree_if_any(Tree::parse_masked(source, language, wrapper, hazards));
  if (!tree) return std::nullopt;
  const std::vector<uint32_t> harmless = offsets_in_text(*tree, hazards);
  if (harmless.size() == hazards.size()) return tree;
  return tree_if_any(Tree::parse_masked(source, language, wrapper, harmless));
}

std::optional<Tree> parse_another_way(std::string_view source, const Language& language) {
  for (const Wrapper& wrapper : ways_to_wrap(source, language)) {
    if (std::optional<Tree> tree = parse_without_hazards(source, language, wrapper)) return tree;
  }
  if (language.superset.empty()) return std::nullopt;
  return tree_if_any(Tree::parse_fragment(source, *language_named(language.superset)));
}

/// Error recovery can make a function of other things, or end one early, so a scan must find it too.
class Confirmation {
 public:
  explicit Confirmation(const Tree& tree) : tree_(tree) {
    if (tree.language().lexis == Lexis::kUnknown) return;
    for (const FunctionSketch& function : scan(tree.text(), tree.language().lexis).functions) {
      extents_.emplace(function.code.start, function.code.end);
    }
  }

  bool confirms(NodeId function) const {
    return tree_.language().lexis == Lexis::kUnknown || extents_.contains({tree_[function].start, tree_[function].end});
  }

 private:
  const Tree& tree_;
  std::set<std::pair<uint32_t, uint32_t>> extents_;
};

/// The parts of a damaged function that were read right: its header if that has no error, and each statement without
/// one that starts and ends outside all brackets.
std::vector<NodeId> sound_parts(const Tree& tree, NodeId function) {
  const NodeId body = tree.child(function, "body");
  if (!tree.has(body, kBlock)) return {};
  std::vector<NodeId> parts;
  for (NodeId part = function + 1; part < body; part = tree[part].after) parts.push_back(part);
  if (std::ranges::any_of(parts, [&](NodeId part) { return tree.has(part, kDamaged); })) parts.clear();
  std::erase(parts, tree.language().function_name(tree, function));

  const Tokens tokens(tree.text(body), tree.language().lexis);
  std::unordered_set<uint32_t> bounds;
  for (int index = tree.type(tree.first_child(body)) == "{" ? 1 : 0; index < tokens.size();
       index = tokens.after(index)) {
    const Span span = tokens.span(index, tokens.after(index) - 1);
    bounds.insert({tree[body].start + span.start, tree[body].start + span.end});
  }
  const NodeId list = tree.type(tree.only_child(body)) == "statement_list" ? tree.only_child(body) : body;
  for (const NodeId statement : tree.children(list)) {
    const Span span = span_of(tree, statement);
    if (!tree.has(statement, kDamaged) && bounds.contains(span.start) && bounds.contains(span.end))
      parts.push_back(statement);
  }
  return parts;
}

/// Adds the names of a damaged function that are nowhere in it but in its sound parts.
void add_safe_names(const Tree& tree, NodeId function, std::vector<NodeId>& names) {
  // An error in C is most likely a macro, which may use any variable.
  if (tree.language().has_macros || tree.language().lexis == Lexis::kUnknown) return;
  const std::vector<NodeId> parts = sound_parts(tree, function);
  std::unordered_set<std::string_view> doubted;
  uint32_t done = tree[function].start;
  const auto doubt_until = [&](uint32_t end) {
    for (const std::string_view word : words_of(Span{done, end}.in(tree.text()))) {
      doubted.insert({word, word.substr(word.rfind('$') + 1)});  // as in IPython's `!ls $folder`
    }
  };
  for (const NodeId part : parts) {
    doubt_until(tree[part].start);
    done = tree[part].end;
  }
  doubt_until(tree[function].end);
  const auto is_doubted = [&](std::string_view word) { return doubted.contains(word); };
  if (std::ranges::any_of(split_list("eval exec locals vars dir with"), is_doubted)) return;
  for (const NodeId part : parts) {
    for (NodeId node = part; node < tree[part].after; ++node) {
      if (tree.has(node, kName) && !is_doubted(tree.text(node))) names.push_back(node);
    }
  }
}

void isolate_damage(Tree& tree) {
  const Confirmation confirmation(tree);
  std::vector<NodeId> safe_names;
  NodeId error_end = 0;
  NodeId searched_end = 0;
  for (NodeId node = 0; node < tree.size();) {
    if (tree.type(node) == "ERROR") error_end = std::max(error_end, tree[node].after);
    const bool is_known = tree.has(node, kFunction) && node >= error_end && confirmation.confirms(node);
    if (is_known && !tree.has(node, kDamaged)) {
      tree.mark(tree.first_leaf(node), kKeepsGap);
      // Its lines cannot be indented anew among lines that stay.
      if (tree.language().line_breaks == LineBreaks::kIndent) tree.mark(node, kVerbatim);
      node = tree[node].after;
      continue;
    }
    if (is_known && node >= searched_end) {
      add_safe_names(tree, node, safe_names);
      searched_end = tree[node].after;
    }
    tree.mark(node++, kDamaged | kKeepsGap);
  }
  for (const NodeId name : safe_names) tree.unmark(name, kDamaged);
  tree.spread_traits();
}

/// How much of the tree the grammar could not read.
size_t error_size(const Tree& tree) {
  size_t size = 0;
  for (NodeId node = 0; node < tree.size(); node = tree.type(node) == "ERROR" ? tree[node].after : node + 1) {
    if (tree.type(node) == "ERROR") size += tree.text(node).size();
  }
  return size;
}

bool may_hold_function(std::string_view source, const Language& language, Wrapper wrapper) {
  if (language.lexis == Lexis::kUnknown) return true;
  return !scan(std::string(wrapper.before).append(source).append(wrapper.after), language.lexis).functions.empty();
}

std::optional<Tree> parse_around_errors(std::string_view source, const Language& language) {
  std::optional<Tree> best;
  for (const Wrapper& wrapper : ways_to_wrap(source, language)) {
    if (!may_hold_function(source, language, wrapper)) continue;
    std::optional<Tree> tree = tree_if_any(Tree::parse_with_errors(source, language, wrapper));
    // Without an error, the code has closed its wrapper.
    if (!tree || !tree->has(0, kDamaged) || !tree->contains(0, kFunction)) continue;
    if (!best || error_size(*tree) < error_size(*best)) best = std::move(tree);
  }
  if (best) isolate_damage(*best);
  return best;
}

}  // namespace

std::variant<Tree, ParseFailure> parse_leniently(std::string_view source, const Language* language) {
  auto strict = language == nullptr ? Tree::parse_any(source) : Tree::parse_fragment(source, *language);
  if (std::holds_alternative<Tree>(strict) || std::get<ParseFailure>(strict).past_limit) return strict;
  if (source.find('\0') != std::string_view::npos) return strict;  // no code, and slow to recover from
  std::vector<const Language*> candidates{language};
  if (language == nullptr) {
    candidates = likely_languages(source);
    std::erase_if(candidates, [&](const Language* one) {
      const auto is_shown = [&](std::string_view sign) { return source.find(sign) != std::string_view::npos; };
      return one->lexis == Lexis::kUnknown || std::ranges::none_of(one->signs, is_shown);
    });
  }
  for (const auto parse : {parse_another_way, parse_around_errors}) {
    for (const Language* candidate : candidates) {
      if (std::optional<Tree> tree = parse(source, *candidate)) return std::move(*tree);
    }
  }
  return strict;
}

}  // namespace cognate::syntax
