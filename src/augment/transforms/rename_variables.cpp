#include "augment/names.h"
#include "augment/transforms.h"

namespace cognate::augment {

bool rename_variables(Draft& draft, Random& random) {
  return draft.rename_most(random, [&](int /*refused*/) { return plausible_name(random); });
}

}  // namespace cognate::augment
