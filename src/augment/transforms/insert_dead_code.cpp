#include "augment/names.h"
#include "augment/transforms.h"

namespace cognate::augment {
namespace {

/// The tokens before which a statement may stand.
std::vector<size_t> find_places(const Program& program) {
  const syntax::Tree& tree = program.tree;
  std::vector<size_t> places;
  for (syntax::NodeId node = 1; node < tree.size(); ++node) {
    // Code that finds variables by name could find the new one.
    if (tree.language().reaches_names_dynamically(tree, node)) return {};
    // Outside a function, a new variable would be global.
    if (tree.has(tree.parent(node), syntax::kStatementList) && tree.language().accepts_statement_before(tree, node) &&
        tree.enclosing(node, syntax::kFunction) != syntax::kNoNode) {
      places.push_back(program.first_token[node]);
    }
  }
  return places;
}

std::string make_statement(Draft& draft, Random& random) {
  std::string statement;
  for (const char letter : random.pick(draft.program.tree.language().dead_statements)) {
    if (letter == '@') {
      statement += draft.fresh_name([&](int /*refused*/) { return plausible_name(random); });
    } else if (letter == '#') {
      statement += std::to_string(random.below(100));
    } else {
      statement += letter;
    }
  }
  return statement;
}

}  // namespace

bool insert_dead_code(Draft& draft, Random& random) {
  const std::vector<size_t> places = find_places(draft.program);
  if (places.empty()) return false;
  for (size_t left = 1 + random.below(1 + places.size() / 6); left > 0; --left) {
    Draft::Piece& piece = draft.pieces[random.pick(places)];
    const size_t line_start = piece.gap.rfind('\n');
    piece.inserted += make_statement(draft, random);
    piece.inserted += line_start == std::string::npos ? " " : piece.gap.substr(line_start);
  }
  return true;
}

}  // namespace cognate::augment
