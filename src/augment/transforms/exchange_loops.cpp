#include "augment/statements.h"
#include "augment/transforms.h"
#include "syntax/shapes.h"

namespace cognate::augment {
namespace {

using namespace syntax;

bool from_while(Draft& draft, NodeId loop) {
  const Tree& tree = draft.tree;
  const NodeId written = tree.child(loop, "condition");
  const bool indented = tree.language().line_breaks == LineBreaks::kIndent;
  const NodeId condition = indented ? written : unwrap(tree, written);
  if (indented
          ? draft.program.values.constants[condition] != Values::kVariable || tree.child(loop, "alternative") != kNoNode
          : condition == written || tree.has(condition, kDeclaration)) {
    return false;
  }
  if (indented && !is_operand(tree, condition)) draft.rewrite(condition, "($.)");
  draft.rewrite(loop, std::string(draft.forms.while_loop), {condition, tree.child(loop, "body")});
  return true;
}

bool from_range(Draft& draft, NodeId loop, Random& random) {
  const Tree& tree = draft.tree;
  if (tree.child(loop, "alternative") != kNoNode || !draft.program.is_in_function(loop)) return false;
  const NodeId range = tree.child(loop, "right");
  std::vector<NodeId> bounds;
  bool counted = !has_line_break(tree.text(range));
  for (const NodeId argument : tree.children(tree.child(range, "arguments"))) {
    if (!tree[argument].named) continue;
    bounds.push_back(argument);
    counted &= draft.program.values.kinds[argument] == Kind::kInteger;
  }
  std::vector<NodeId> parts{tree.child(loop, "left"), tree.child(loop, "body"), range};
  std::string pattern(draft.forms.range_loop);
  if (counted && (bounds.size() == 1 || bounds.size() == 2)) {
    pattern = draft.forms.counted_loop;
    parts = {parts[0], parts[1], bounds.back(), bounds.front()};
    if (bounds.size() == 1) pattern.replace(pattern.find("$3"), 2, "0");
  }
  draft.rewrite(loop, draft.fill(pattern, random), std::move(parts));
  return true;
}

/// Whether the compiler is sure to take the end of the body for reachable.
bool can_complete(const Program& program, const std::vector<NodeId>& statements) {
  const Tree& tree = program.tree;
  if (statements.empty() || !tree.language().rejects_unreachable_code) return true;
  const NodeId last = statements.back();
  if (tree.has(last, kFor | kWhile)) {  // unless its condition is constant, which one with a changing variable is not
    const NodeId condition = tree.child(last, "condition");
    for (NodeId node = condition; condition != kNoNode && node < tree[condition].after; ++node) {
      const Binding* variable = program.scopes.binding(node);
      const auto is_assignment = [](const auto& one) { return one.use.writes && one.use.declares_in == kNoNode; };
      if (variable != nullptr && variable->exposure == Exposure::kPrivate &&
          std::ranges::any_of(variable->occurrences, is_assignment))
        return true;
    }
  }
  return !tree.contains(last, kJump | kLoop) || tree.has(last, kExpressionStatement | kDeclaration) ||
         (tree.has(last, kIf) && tree.child(last, "alternative") == kNoNode);
}

struct LoopHead {
  std::vector<NodeId> starts;
  std::vector<NodeId> updates;
  NodeId condition = kNoNode;
};

std::optional<LoopHead> head_of(const Tree& tree, NodeId loop) {
  LoopHead head;
  for (const NodeId part : tree.children(loop)) {
    const std::string_view field = tree.field(part);
    if (!tree[part].named || tree.has(part, kEmpty) || field == "body") continue;
    // A pattern's variable or a `using` is tied to its place in the head.
    if (tree.contains(part, kHoisted) || (!starts_plainly(tree, part) && !tree.has(part, kDeclaration)) ||
        tree.has(tree.first_leaf(part), kString)) {
      return std::nullopt;
    }
    if (field == "condition") {
      head.condition = tree.has(part, kExpressionStatement) ? part + 1 : part;
    } else {
      (field.starts_with("init") ? head.starts : head.updates).push_back(part);
    }
  }
  constexpr size_t kMostParts = 7;
  return head.starts.size() + head.updates.size() > kMostParts ? std::nullopt : std::optional(head);
}

bool from_for(Draft& draft, NodeId loop) {
  const Tree& tree = draft.tree;
  const NodeId body = tree.child(loop, "body");
  const std::optional<LoopHead> head = head_of(tree, loop);
  if (!head || draft.is_touched(body) || (tree.has(tree.parent(loop), kLabelled) && !head->starts.empty()))
    return false;
  const std::vector<NodeId> statements = statements_of(tree, body);
  if (!head->updates.empty() && (tree.contains(body, kContinue) || !can_complete(draft.program, statements))) {
    return false;
  }
  const NodeId start = head->starts.empty() ? kNoNode : head->starts.front();
  const bool scoped =
      tree.has(start, kDeclaration) && (tree.language().is_static || !tree.text(start).starts_with("var"));
  // Each round has variables of its own, which closures keep.
  if (scoped && !tree.language().is_static && tree.contains(loop, kClosure)) return false;

  const bool braced = !head->starts.empty() && (scoped || !draft.program.stands_in_list(loop));
  const std::string line = braced ? "\n\t" : "\n";
  std::vector<NodeId> parts;
  std::string pattern = braced ? "{" + line : "";
  for (const NodeId one : head->starts)
    pattern += add_part(parts, one) + (tree.text(one).ends_with(';') ? "" : ";") + line;
  pattern += "while (";
  pattern += head->condition == kNoNode ? std::string(draft.forms.truth) : add_part(parts, head->condition);
  pattern += ") ";
  // The updates must not see what the body declares.
  const bool declares = std::ranges::any_of(statements, [&](NodeId one) {
    return tree.has(one, kHoisted | kLabelled) ||
           (tree.has(one, kDeclaration) && (tree.language().is_static || !tree.text(one).starts_with("var")));
  });
  if (head->updates.empty()) {
    pattern += add_part(parts, body);
  } else if (tree.has(body, kBlock) && !declares) {
    pattern += add_part(parts, body);
    for (auto update = head->updates.rbegin(); update != head->updates.rend(); ++update) {
      draft.rewrite(tree.last_leaf(body), "\t$0;\n$.", {*update});
    }
    draft.claim(body);
  } else {
    pattern += "{" + line + "\t" + add_part(parts, body);
    for (const NodeId update : head->updates) pattern += line + "\t" + add_part(parts, update) + ";";
    pattern += line + "}";
  }
  draft.rewrite(loop, braced ? pattern + "\n}" : pattern, std::move(parts));
  return true;
}

}  // namespace

bool exchange_loops(Draft& draft, Random& random) {
  return draft.change_most(kWhile | kFor | kRangeLoop, random, [&](NodeId loop) {
    if (draft.tree.has(loop, kRangeLoop)) return from_range(draft, loop, random);
    return draft.tree.has(loop, kWhile) ? from_while(draft, loop) : from_for(draft, loop);
  });
}

}  // namespace cognate::augment
