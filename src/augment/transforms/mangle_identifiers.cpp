#include "augment/draft.h"
#include "augment/transforms.h"

namespace cognate::augment {

bool mangle_identifiers(Draft& draft, Random& random) {
  std::string letters = "abcdefghijklmnopqrstuvwxyz";
  random.shuffle(letters);
  size_t given = 0;
  const auto next_shortest = [&](int /*refused*/) {
    std::string name;
    for (size_t rest = ++given; rest > 0; rest = (rest - 1) / letters.size())
      name += letters[(rest - 1) % letters.size()];
    return name;
  };
  for (const size_t binding : draft.variables(syntax::Exposure::kPrivate)) {
    draft.rename(binding, draft.fresh_name(next_shortest));
  }
  return given > 0;
}

}  // namespace cognate::augment
