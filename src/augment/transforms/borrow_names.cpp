#include "augment/names.h"
#include "augment/transforms.h"

namespace cognate::augment {

bool borrow_names(Draft& draft, Random& random) {
  if (draft.other_names.empty()) return false;
  return draft.rename_most(random, [&](int refused) {
    constexpr int kTries = 16;  // a small corpus may have no unused name left
    return refused < kTries ? random.pick(draft.other_names) : plausible_name(random);
  });
}

}  // namespace cognate::augment
