#include "augment/draft.h"
#include "augment/transforms.h"

namespace cognate::augment {
namespace {

using namespace syntax;

/// The statements before which another may stand, and the closing braces of empty functions.
std::vector<NodeId> find_places(const Draft& draft) {
  const Tree& tree = draft.tree;
  std::vector<NodeId> places;
  for (NodeId node = 1; node < tree.size(); ++node) {
    const NodeId list = tree.parent(node);
    const bool statement = tree[node].named && !tree.has(node, kComment | kApart) && draft.program.stands_in_list(node);
    const bool only_place = node == list + 2 && tree.has(list, kBlock) && tree.type(node) == "}";
    if ((statement || only_place) && !draft.is_touched(node) && draft.program.is_free(node) &&
        draft.program.is_in_function(node) && !draft.program.gap(node).fixed) {
      places.push_back(node);
    }
  }
  return places;
}

}  // namespace

bool insert_dead_code(Draft& draft, Random& random) {
  if (draft.forms.dead_statements.empty()) return false;
  std::vector<NodeId> places = find_places(draft);
  if (places.empty()) return false;
  random.shuffle(places);
  places.resize(1 + random.below(1 + places.size() / 6));
  for (const NodeId place : places) {
    draft.rewrite(place, draft.fill(random.pick(draft.forms.dead_statements), random) + "\n$.");
    if (!draft.tree[place].named) draft.claim(draft.tree.parent(place));
  }
  return true;
}

}  // namespace cognate::augment
