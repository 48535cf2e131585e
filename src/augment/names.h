#pragma once

#include <string>

#include "base/random.h"

namespace cognate::augment {

/// A name of everyday programming words, such as `itemCount` or `item_count`. There is no limit to how many it gives.
std::string plausible_name(Random& random, bool snake_case);

}  // namespace cognate::augment
