#include "syntax/tree.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "syntax/comment_runs.h"
#include "syntax/grouping.h"
#include "syntax/parser.h"

namespace cognate::syntax {
namespace {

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

/// Ends a node whose descendants are all there. Comments at its end go to its parent.
void close_node(NodeId id, std::vector<Tree::Node>& nodes) {
  Tree::Node& node = nodes[id];
  node.after = static_cast<NodeId>(nodes.size());
  while (id > 0 && node.after > id + 2 && nodes[node.after - 1].parent == id &&
         (nodes[node.after - 1].traits & kComment) != 0) {
    nodes[--node.after].parent = node.parent;
    node.end = nodes[node.after - 1].end;
  }
}

constexpr Traits kKeptInDamage = kComment | kAtom | kVerbatim | kScope | kMembers | kFunction | kClosure | kDynamic |
                                 kBlock | kHandler | kDecorator | kOwner;

Traits traits_of(TSNode node, const Language& language, bool marks_errors) {
  if (ts_node_is_error(node)) return marks_errors ? Traits{kDamaged} : 0;
  const Traits traits = language.traits[ts_node_symbol(node)];
  if (!ts_node_has_error(node)) return traits;
  return marks_errors ? kDamaged | (traits & kKeptInDamage) : 0;
}

/// Whether the parser took each run for one comment. If not, the lexer was wrong about it.
bool reads_as_comments(TSNode root, const Language& language, const std::vector<CommentRun>& runs) {
  return std::ranges::all_of(runs, [&](const CommentRun& run) {
    const TSNode node = ts_node_descendant_for_byte_range(root, run.front().start, run.back().end);
    return !ts_node_is_error(node) && (language.traits[ts_node_symbol(node)] & kComment) != 0 &&
           ts_node_start_byte(node) == run.front().start;
  });
}

/// Leaves in `runs` the comments that it showed the parser as one.
TreeHandle parse_text(const std::string& shown, const Language& language, ParseProgress& progress,
                      std::vector<CommentRun>& runs) {
  std::string joined = shown;
  runs = join_comment_runs(joined, language);
  const ParseProgress fresh = progress;
  TreeHandle parsed = run_parser(joined, language, progress);
  if (!parsed || reads_as_comments(ts_tree_root_node(parsed.get()), language, runs)) return parsed;
  runs.clear();
  progress = fresh;
  joined = shown;
  return run_parser(joined, language, progress);
}

/// If the last node is the first of `runs`, gives each of its comments a node, and drops that run.
void split_run(std::span<const CommentRun>& runs, std::vector<Tree::Node>& nodes) {
  if (runs.empty() || (nodes.back().traits & kComment) == 0 || nodes.back().start != runs.front().front().start) return;
  Tree::Node node = nodes.back();
  nodes.pop_back();
  for (const Span& comment : runs.front()) {
    node.start = comment.start;
    node.end = comment.end;
    node.after = static_cast<NodeId>(nodes.size()) + 1;
    nodes.push_back(node);
  }
  runs = runs.subspan(1);
}

/// Returns the offset at which the nesting passes its limit, if it does.
std::optional<uint32_t> flatten(TSNode root, const Language& language, std::string_view text, bool marks_errors,
                                std::span<const CommentRun> runs, std::vector<Tree::Node>& nodes) {
  nodes.reserve(ts_node_descendant_count(root));
  Cursor cursor(root);
  NodeId parent = kNoNode;
  for (int depth = 0;;) {
    const TSNode node = ts_tree_cursor_current_node(cursor.get());
    const char* field = ts_tree_cursor_current_field_name(cursor.get());
    const auto id = static_cast<NodeId>(nodes.size());
    const Traits traits = traits_of(node, language, marks_errors);
    const uint32_t start = ts_node_start_byte(node);
    const uint32_t end = ts_node_end_byte(node);
    const bool named = ts_node_is_named(node);
    if ((traits & kSpace) == 0 && (named || !is_blank(text.substr(start, end - start)))) {
      nodes.push_back(
          {ts_node_type(node), field == nullptr ? "" : field, start, end, parent, id + 1, 0, named, traits, 0, 0});
      split_run(runs, nodes);
      if ((traits & (kAtom | kComment)) == 0 && ts_tree_cursor_goto_first_child(cursor.get())) {
        if (++depth > kMaxNesting) return start;
        parent = id;
        continue;
      }
    }
    while (!ts_tree_cursor_goto_next_sibling(cursor.get())) {
      if (!ts_tree_cursor_goto_parent(cursor.get())) return std::nullopt;
      close_node(parent, nodes);
      parent = nodes[parent].parent;
      --depth;
    }
  }
}

/// Compilers take a lone carriage return for the end of a line, and most grammars do not.
bool has_lone_return(std::string_view text) {
  for (size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
    if (at + 1 < text.size() && text[at + 1] != '\n') return true;
  }
  return false;
}

/// Text such as `a() {} }); ({` parses too, but only by closing the wrapper.
bool stays_in_wrapper(const Tree& tree) {
  for (NodeId node = 1; node < tree.size() && tree[node].start < tree.source_start(); ++node) {
    if (tree.type(node) == "{") return tree[tree.parent(node)].end > tree.source_end();
  }
  return true;
}

/// JavaScript reads a method with its brace on the next line as a call and a block.
bool is_call_and_block(const Tree& tree) {
  const NodeId call = *tree.children(0);
  const NodeId block = tree.next_code(call);
  return tree.has(call, kExpressionStatement) && tree.text(call).ends_with(')') && tree.has(block, kBlock) &&
         tree.next_code(block) == kNoNode;
}

/// PHP reads a function without the opening tag as text.
bool may_lack_tag(const Tree& tree) {
  return !tree.language().opening_tag.empty() && !trimmed(tree.text()).starts_with('<');
}

/// Otherwise it has no tag, or is code with an error and a tag in a string.
bool has_text_before_tag(const Tree& tree) {
  const size_t tag = tree.text().find(tree.language().opening_tag);
  return tag != std::string_view::npos && tree.text().find("function") > tag && tree.text().find('$') > tag;
}

bool is_final(const std::variant<Tree, ParseFailure>& parsed) {
  return std::holds_alternative<Tree>(parsed) || std::get<ParseFailure>(parsed).past_limit;
}

}  // namespace

std::variant<Tree, ParseFailure> Tree::parse(std::string_view source, const Language& language, Wrapper wrapper,
                                             Errors errors, std::span<const uint32_t> masked) {
  if (source.size() > kMaxSourceBytes) return ParseFailure{1, fmt::format("over {} MiB", kMaxSourceBytes >> 20)};
  Tree tree;
  tree.language_ = &language;
  tree.text_.append(wrapper.before).append(source).append(wrapper.after);
  tree.source_start_ = wrapper.before.size();
  tree.source_end_ = tree.source_start_ + source.size();
  const auto failure = [&](uint32_t offset, std::string reason, bool past_limit) {
    const auto line = std::ranges::count(tree.text().substr(0, std::min(offset, tree.source_end_)), '\n') + 1;
    return ParseFailure{static_cast<int>(line), std::move(reason), past_limit};
  };

  ParseProgress progress = ParseProgress::for_source(source.size());
  if (errors != Errors::kRefuse) progress.most_reports_in_error = ParseProgress::kReportsToPassOverErrors;
  if (errors == Errors::kMark) progress.most_reports_in_error += static_cast<int>(source.size() / 50);
  std::string shown = tree.text_;
  for (const uint32_t offset : masked) shown[tree.source_start_ + offset] = '|';
  std::vector<CommentRun> runs;
  const TreeHandle parsed = parse_text(shown, language, progress, runs);
  if (progress.reports_left < 0) return ParseFailure{1, fmt::format("too ambiguous to parse as {}", language.name)};
  if (!parsed && errors == Errors::kMark) {
    return failure(progress.first_error, fmt::format("too many errors to read as {}", language.name), true);
  }
  if (!parsed || (errors == Errors::kRefuse && ts_node_has_error(ts_tree_root_node(parsed.get())))) {
    return failure(parsed ? first_error(ts_tree_root_node(parsed.get())) : progress.first_error,
                   fmt::format("not valid {} near this line", language.name), false);
  }
  if (const auto too_deep =
          flatten(ts_tree_root_node(parsed.get()), language, tree.text_, errors == Errors::kMark, runs, tree.nodes_)) {
    return failure(*too_deep, fmt::format("nested over {} deep", kMaxNesting), true);
  }
  if (tree.has(0, kDamaged)) tree.mark(0, kScope);
  tree.spread_traits();
  language.annotate(tree);
  doubt_wrong_grouping(tree);
  if (has_lone_return(source)) tree.mark(0, kVerbatim | kOpaque);
  tree.spread_traits();
  return tree;
}

void Tree::spread_traits() {
  for (Node& node : nodes_) {
    node.below = node.traits;
    if (node.parent == kNoNode) continue;
    const Node& above = nodes_[node.parent];
    node.above = above.above | above.traits;
    node.closure = (above.traits & kClosure) != 0 ? node.parent : above.closure;
  }
  for (NodeId node = size() - 1; node > 0; --node) nodes_[nodes_[node].parent].below |= nodes_[node].below;
}

std::variant<Tree, ParseFailure> Tree::parse_file(std::string_view source, const Language& language) {
  auto own = parse(source, language, {});
  if (is_final(own) || language.relative.empty()) return own;
  auto other = parse(source, *language_named(language.relative), {});
  return std::holds_alternative<Tree>(other) ? std::move(other) : std::move(own);
}

std::variant<Tree, ParseFailure> Tree::parse_fragment(std::string_view source, const Language& language) {
  auto bare = parse_file(source, language);
  const auto* whole = std::get_if<Tree>(&bare);
  if (whole != nullptr ? !is_call_and_block(*whole) && !may_lack_tag(*whole) : is_final(bare)) return bare;
  for (const Wrapper& wrapper : language.wrappers) {
    auto wrapped = parse(source, language, wrapper);
    if (const auto* tree = std::get_if<Tree>(&wrapped); tree != nullptr && stays_in_wrapper(*tree)) return wrapped;
  }
  if (whole != nullptr && may_lack_tag(*whole) && !has_text_before_tag(*whole)) {
    return ParseFailure{1, fmt::format("not valid {}", language.name), false};
  }
  return bare;
}

std::variant<Tree, ParseFailure> Tree::parse_damaged(std::string_view source, const Language& language) {
  return parse(source, language, {}, Errors::kPassOver);
}

std::variant<Tree, ParseFailure> Tree::parse_with_errors(std::string_view source, const Language& language,
                                                         Wrapper wrapper) {
  return parse(source, language, wrapper, Errors::kMark);
}

std::variant<Tree, ParseFailure> Tree::parse_masked(std::string_view source, const Language& language, Wrapper wrapper,
                                                    std::span<const uint32_t> masked) {
  auto parsed = parse(source, language, wrapper, Errors::kRefuse, masked);
  const auto* tree = std::get_if<Tree>(&parsed);
  if (tree == nullptr || stays_in_wrapper(*tree)) return parsed;
  return ParseFailure{1, fmt::format("not valid {}", language.name), false};
}

std::variant<Tree, ParseFailure> Tree::parse_any(std::string_view source) {
  std::optional<ParseFailure> likeliest;
  for (const Language* language : likely_languages(source)) {
    auto parsed = parse_fragment(source, *language);
    if (is_final(parsed)) return parsed;
    if (!likeliest) likeliest = std::get<ParseFailure>(parsed);
  }
  return *likeliest;
}

std::string_view Tree::text(NodeId node) const {
  return node == kNoNode ? "" : text().substr(nodes_[node].start, nodes_[node].end - nodes_[node].start);
}

NodeId Tree::next_sibling(NodeId node) const {
  const NodeId above = parent(node);
  return above != kNoNode && nodes_[node].after < nodes_[above].after ? nodes_[node].after : kNoNode;
}

NodeId Tree::previous_sibling(NodeId node) const {
  if (node <= 0 || node - 1 == parent(node)) return kNoNode;
  NodeId before = node - 1;
  while (parent(before) != parent(node)) before = parent(before);
  return before;
}

NodeId Tree::next_code(NodeId node) const {
  node = next_sibling(node);
  while (has(node, kComment)) node = next_sibling(node);
  return node;
}

Tree::Children Tree::children(NodeId node) const {
  const NodeId first = first_child(node);
  return {this, has(first, kComment) ? next_code(first) : first};
}

NodeId Tree::child(NodeId node, std::string_view field) const {
  NodeId found = first_child(node);
  while (found != kNoNode && nodes_[found].field != field) found = next_sibling(found);
  return found;
}

NodeId Tree::only_child(NodeId node) const {
  NodeId found = kNoNode;
  for (const NodeId one : children(node)) {
    if (!nodes_[one].named) continue;
    if (found != kNoNode) return kNoNode;
    found = one;
  }
  return found;
}

NodeId Tree::first_leaf(NodeId node) const {
  while (first_child(node) != kNoNode && !has(node, kAtom)) ++node;
  return node;
}

NodeId Tree::enclosing(NodeId node, Traits traits) const {
  NodeId above = parent(node);
  while (above != kNoNode && !has(above, traits)) above = parent(above);
  return above;
}

void Tree::mark(NodeId node, Traits traits) {
  if (node != kNoNode) nodes_[node].traits |= traits;
}

void Tree::trim(NodeId token) {
  while (text(token).ends_with('\n') || text(token).ends_with('\r')) --nodes_[token].end;
}

}  // namespace cognate::syntax
