#include "augment/names.h"
#include "augment/transforms.h"

namespace cognate::augment {

bool rename_variables(Draft& draft, Random& random) {
  constexpr double kShare = 0.8;
  std::vector<size_t> candidates;
  for (size_t binding = 0; binding < draft.program.bindings.size(); ++binding) {
    if (draft.can_rename(binding)) candidates.push_back(binding);
  }
  if (candidates.empty()) return false;
  const size_t certain = random.pick(candidates);
  for (const size_t binding : candidates) {
    if (binding == certain || random.chance(kShare)) {
      draft.rename(binding, draft.fresh_name([&] { return plausible_name(random); }));
    }
  }
  return true;
}

}  // namespace cognate::augment
