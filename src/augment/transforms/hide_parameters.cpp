#include "augment/draft.h"
#include "augment/transforms.h"

namespace cognate::augment {

bool hide_parameters(Draft& draft, Random& random) {
  const std::vector<size_t> parameters = draft.variables(syntax::Exposure::kParameter);
  for (const size_t binding : parameters) draft.rename(binding, draft.borrowed_name(random));
  return !parameters.empty();
}

}  // namespace cognate::augment
