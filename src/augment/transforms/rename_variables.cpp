#include "augment/draft.h"
#include "augment/transforms.h"

namespace cognate::augment {

bool rename_variables(Draft& draft, Random& random) {
  return draft.rename_most(random, [&] { return draft.made_up_name(random); });
}

}  // namespace cognate::augment
