#pragma once

#include <compare>
#include <cstdint>

namespace cognate::nn {

/// Which tokens of its sequence a token attends to. At most one of the two is set.
struct Reach {
  auto operator<=>(const Reach&) const = default;

  bool causal = false;  // itself and those before it
  int64_t window = 0;   // those this near, on either side; 0 for all
};

}  // namespace cognate::nn
