#pragma once

#include <cstdint>
#include <vector>

#include "syntax/scopes.h"

namespace cognate::syntax {

/// What is sure about the value of each expression, by node.
struct Values {
  static constexpr int32_t kVariable = -1;

  Values(const Tree& tree, const Scopes& scopes);

  std::vector<Kind> kinds;
  /// Its value, if that is always the same whole number from 0 to 2^31 - 1, or the same truth value; else kVariable.
  std::vector<int32_t> constants;
  /// Evaluating it has no effect and cannot fail, and only an assignment in its own function can change its value.
  std::vector<bool> steady;
};

}  // namespace cognate::syntax
