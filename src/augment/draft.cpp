#include "augment/draft.h"

#include <algorithm>
#include <array>

#include "augment/names.h"

namespace cognate::augment {

Draft::Draft(const Program& source, std::span<const std::string> borrowable)
    : program(source),
      tree(source.tree),
      forms(tree.language().forms),
      other_names(borrowable),
      edits_(tree.size()),
      renamed_(source.scopes.bindings.size()) {}

void Draft::rewrite(NodeId node, std::string pattern, std::vector<NodeId> parts) {
  rewrites_.push_back({std::move(pattern), std::move(parts), edits_[node].rewrite});
  edits_[node].rewrite = static_cast<int>(rewrites_.size()) - 1;
  claim(node);
}

void Draft::replace(NodeId node, std::string text) { edits_[node].text = texts_.emplace_back(std::move(text)); }

void Draft::remove(NodeId node) {
  edits_[node].removed = true;
  discard(node);
}

void Draft::exchange(NodeId one, NodeId other) {
  edits_[one].stand_in = other;
  edits_[other].stand_in = one;
  claim(one);
  claim(other);
}

void Draft::discard(NodeId node) {
  for (NodeId inner = node; inner < tree[node].after; ++inner) claim(inner);
}

std::string_view Draft::operation(NodeId node) const {
  return edits_[node].text.empty() ? tree.type(node) : edits_[node].text;
}

std::vector<NodeId> Draft::sites(syntax::Traits traits) const {
  std::vector<NodeId> found;
  for (NodeId node = 0; node < tree.size(); node = tree.contains(node, traits) ? node + 1 : tree[node].after) {
    if (node > 0 && tree.has(node, traits) && !is_touched(node) && program.is_free(node)) found.push_back(node);
  }
  return found;
}

bool Draft::change_most(syntax::Traits traits, Random& random, const std::function<bool(NodeId)>& change) {
  std::vector<NodeId> nodes = sites(traits);
  random.shuffle(nodes);
  bool changed = false;
  for (const NodeId node : nodes) {
    if (!is_touched(node) && (!changed || random.chance(0.67))) changed |= change(node);
  }
  return changed;
}

std::string Draft::fresh_name(const Suggest& suggest) {
  for (int refused = 0;; ++refused) {
    std::string name = suggest(refused);
    if (program.words.contains(name) || syntax::is_listed(name, tree.language().reserved_words)) continue;
    if (new_names_.insert(name).second) return name;
  }
}

std::string Draft::made_up_name(Random& random) {
  return fresh_name([&](int /*refused*/) { return plausible_name(random, forms.snake_case); });
}

std::string Draft::borrowed_name(Random& random) {
  return fresh_name([&](int refused) {
    constexpr int kTries = 16;  // a small corpus may have no unused name left
    return refused < kTries && !other_names.empty() ? random.pick(other_names)
                                                    : plausible_name(random, forms.snake_case);
  });
}

std::string Draft::fill(std::string_view pattern, Random& random) {
  std::array<std::string, 2> names;
  std::string filled;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '@') {
      std::string& name = names.at(pattern[++at] - '1');
      if (name.empty()) name = made_up_name(random);
      filled += name;
    } else if (pattern[at] == '#') {
      filled += std::to_string(random.below(100));
    } else {
      filled += pattern[at];
    }
  }
  return filled;
}

std::vector<size_t> Draft::variables(syntax::Exposure exposure) const {
  std::vector<size_t> found;
  for (size_t binding = 0; binding < renamed_.size(); ++binding) {
    if (program.scopes.bindings[binding].exposure == exposure && !renamed_[binding]) found.push_back(binding);
  }
  return found;
}

void Draft::rename(size_t binding, const std::string& name) {
  renamed_[binding] = true;
  const std::string_view stored = texts_.emplace_back(name);
  for (const auto& [node, use] : program.scopes.bindings[binding].occurrences) {
    edits_[node].text = use.shorthand ? texts_.emplace_back(std::string(tree.text(node)) + ": " + name) : stored;
  }
}

bool Draft::rename_most(Random& random, const std::function<std::string()>& next_name) {
  const std::vector<size_t> candidates = variables(syntax::Exposure::kPrivate);
  if (candidates.empty()) return false;
  const size_t certain = random.pick(candidates);
  for (const size_t binding : candidates) {
    if (binding == certain || random.chance(0.8)) rename(binding, next_name());
  }
  return true;
}

}  // namespace cognate::augment
