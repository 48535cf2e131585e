#include "augment/draft.h"

#include <algorithm>

namespace cognate::augment {

Draft::Draft(const Program& source, std::span<const std::string> borrowable)
    : program(source), other_names(borrowable), renamed_(source.bindings.size()) {
  const syntax::Tree& tree = program.tree;
  pieces.reserve(program.tokens.size() + 1);
  uint32_t done = tree.source_start();
  for (const Program::Token& token : program.tokens) {
    pieces.push_back(
        {std::string(tree.text().substr(done, tree[token.node].start - done)), {}, std::string(tree.text(token.node))});
    done = tree[token.node].end;
  }
  pieces.push_back({std::string(tree.text().substr(done, tree.source_end() - done)), {}, {}});
}

std::string Draft::fresh_name(const Suggest& suggest) {
  for (int refused = 0;; ++refused) {
    std::string name = suggest(refused);
    if (program.names.contains(name) || std::ranges::count(program.tree.language().reserved_words, name) > 0) continue;
    if (new_names_.insert(name).second) return name;
  }
}

bool Draft::can_rename(size_t binding) const { return program.bindings[binding].renamable && !renamed_[binding]; }

void Draft::rename(size_t binding, const std::string& name) {
  renamed_[binding] = true;
  for (const auto& [node, shorthand] : program.bindings[binding].occurrences) {
    std::string& text = pieces[program.first_token[node]].text;
    if (shorthand) {
      text += ": " + name;
    } else {
      text = name;
    }
  }
}

bool Draft::rename_most(Random& random, const Suggest& suggest) {
  std::vector<size_t> candidates;
  for (size_t binding = 0; binding < program.bindings.size(); ++binding) {
    if (can_rename(binding)) candidates.push_back(binding);
  }
  if (candidates.empty()) return false;
  const size_t certain = random.pick(candidates);
  for (const size_t binding : candidates) {
    if (binding == certain || random.chance(0.8)) rename(binding, fresh_name(suggest));
  }
  return true;
}

std::string Draft::render() const {
  std::string text;
  text.reserve(program.tree.text().size() * 5 / 4);
  for (const Piece& piece : pieces) text.append(piece.gap).append(piece.inserted).append(piece.text);
  return text;
}

bool has_line_break(std::string_view text) {
  return text.find_first_of("\r\n") != std::string_view::npos || text.find("\u2028") != std::string_view::npos ||
         text.find("\u2029") != std::string_view::npos;
}

}  // namespace cognate::augment
