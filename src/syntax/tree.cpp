#include "syntax/tree.h"

#include <spdlog/fmt/fmt.h>
#include <tree_sitter/api.h>

#include <algorithm>
#include <memory>
#include <optional>

namespace cognate::syntax {
namespace {

using TreeHandle = std::unique_ptr<TSTree, decltype(&ts_tree_delete)>;

struct Progress {
  int reports_in_error = 0;
  uint32_t first_error = 0;
};

/// Recovering from errors is slow, and its result is of no use here. A short stretch of it is allowed, so that small
/// programs finish and show the exact place. The limit counts the parser's operations, not time.
bool should_give_up(TSParseState* state) {
  auto& progress = *static_cast<Progress*>(state->payload);
  if (!state->has_error) return false;
  if (progress.reports_in_error == 0) progress.first_error = state->current_byte_offset;
  return ++progress.reports_in_error > 20;
}

const char* read_text(void* payload, uint32_t offset, TSPoint /*point*/, uint32_t* size) {
  const auto& text = *static_cast<const std::string*>(payload);
  offset = std::min<uint32_t>(offset, text.size());
  *size = text.size() - offset;
  return text.data() + offset;
}

TreeHandle run_parser(std::string& text, const Language& language, Progress& progress) {
  thread_local const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser(ts_parser_new(), ts_parser_delete);
  // This also forgets a parse that was given up.
  if (!ts_parser_set_language(parser.get(), language.grammar)) {
    throw std::runtime_error("the tree-sitter library is too old for the grammars; build with version 0.25 or newer");
  }
  const TSInput input{&text, read_text, TSInputEncodingUTF8, nullptr};
  return {ts_parser_parse_with_options(parser.get(), nullptr, input, {&progress, should_give_up}), ts_tree_delete};
}

class Cursor {
 public:
  explicit Cursor(TSNode root) : cursor_(ts_tree_cursor_new(root)) {}
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor() { ts_tree_cursor_delete(&cursor_); }
  TSTreeCursor* get() { return &cursor_; }

 private:
  TSTreeCursor cursor_;
};

uint32_t first_error(TSNode root) {
  Cursor cursor(root);
  TSNode node = root;
  while (ts_tree_cursor_goto_first_child(cursor.get())) {
    while (!ts_node_has_error(ts_tree_cursor_current_node(cursor.get()))) {
      if (!ts_tree_cursor_goto_next_sibling(cursor.get())) return ts_node_start_byte(node);
    }
    node = ts_tree_cursor_current_node(cursor.get());
  }
  return ts_node_start_byte(node);
}

/// Returns the offset at which the nesting passes its limit, if it does.
std::optional<uint32_t> flatten(TSNode root, const Language& language, std::vector<Tree::Node>& nodes) {
  nodes.reserve(ts_node_descendant_count(root));
  Cursor cursor(root);
  NodeId parent = kNoNode;
  for (int depth = 0;;) {
    const TSNode node = ts_tree_cursor_current_node(cursor.get());
    const char* field = ts_tree_cursor_current_field_name(cursor.get());
    const auto id = static_cast<NodeId>(nodes.size());
    const uint32_t traits = language.traits[ts_node_symbol(node)];
    nodes.push_back({ts_node_type(node), field == nullptr ? "" : field, ts_node_start_byte(node),
                     ts_node_end_byte(node), parent, id + 1, traits, ts_node_is_named(node)});
    if ((traits & kAtom) == 0 && ts_tree_cursor_goto_first_child(cursor.get())) {
      if (++depth > kMaxNesting) return nodes.back().start;
      parent = id;
      continue;
    }
    while (!ts_tree_cursor_goto_next_sibling(cursor.get())) {
      if (!ts_tree_cursor_goto_parent(cursor.get())) return std::nullopt;
      nodes[parent].after = static_cast<NodeId>(nodes.size());
      parent = nodes[parent].parent;
      --depth;
    }
  }
}

}  // namespace

std::variant<Tree, ParseFailure> Tree::parse(std::string_view source, const Language& language, Wrapper wrapper) {
  if (source.size() > kMaxSourceBytes) return ParseFailure{1, fmt::format("over {} MiB", kMaxSourceBytes >> 20)};
  Tree tree;
  tree.language_ = &language;
  tree.text_.append(wrapper.before).append(source).append(wrapper.after);
  tree.source_start_ = wrapper.before.size();
  tree.source_end_ = tree.source_start_ + source.size();
  const auto failure = [&](uint32_t offset, std::string reason) {
    const auto line = std::ranges::count(tree.text().substr(0, std::min(offset, tree.source_end_)), '\n') + 1;
    return ParseFailure{static_cast<int>(line), std::move(reason)};
  };

  Progress progress;
  const TreeHandle parsed = run_parser(tree.text_, language, progress);
  if (!parsed || ts_node_has_error(ts_tree_root_node(parsed.get()))) {
    return failure(parsed ? first_error(ts_tree_root_node(parsed.get())) : progress.first_error,
                   fmt::format("not valid {} near this line", language.name));
  }
  if (const auto too_deep = flatten(ts_tree_root_node(parsed.get()), language, tree.nodes_)) {
    return failure(*too_deep, fmt::format("nested over {} deep", kMaxNesting));
  }
  return tree;
}

std::variant<Tree, ParseFailure> Tree::parse_file(std::string_view source, const Language& language) {
  return parse(source, language, {});
}

std::variant<Tree, ParseFailure> Tree::parse_fragment(std::string_view source, const Language& language) {
  auto bare = parse(source, language, {});
  if (std::holds_alternative<Tree>(bare)) return bare;
  for (const Wrapper& wrapper : language.wrappers) {
    if (auto wrapped = parse(source, language, wrapper); std::holds_alternative<Tree>(wrapped)) return wrapped;
  }
  return bare;
}

std::string_view Tree::text(NodeId node) const {
  return text().substr(nodes_[node].start, nodes_[node].end - nodes_[node].start);
}

NodeId Tree::next_sibling(NodeId node) const {
  const NodeId above = nodes_[node].parent;
  return above != kNoNode && nodes_[node].after < nodes_[above].after ? nodes_[node].after : kNoNode;
}

NodeId Tree::child(NodeId node, std::string_view field) const {
  NodeId found = first_child(node);
  while (found != kNoNode && nodes_[found].field != field) found = next_sibling(found);
  return found;
}

NodeId Tree::enclosing(NodeId node, uint32_t traits) const {
  NodeId above = parent(node);
  while (above != kNoNode && !has(above, traits)) above = parent(above);
  return above;
}

}  // namespace cognate::syntax
