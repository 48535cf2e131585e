#include "augment/draft.h"
#include "augment/transforms.h"

namespace cognate::augment {

bool borrow_names(Draft& draft, Random& random) {
  return draft.rename_most(random, [&] { return draft.borrowed_name(random); });
}

}  // namespace cognate::augment
