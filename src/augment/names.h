#pragma once

#include <string>

#include "base/random.h"

namespace cognate::augment {

/// A camelCase name of everyday programming words, such as `itemCount`. There is no limit to how many it can give.
std::string plausible_name(Random& random);

}  // namespace cognate::augment
