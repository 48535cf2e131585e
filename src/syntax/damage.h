#pragma once

// Trees for transforming code that its grammar does not take.

#include <string_view>
#include <variant>

#include "syntax/tree.h"

namespace cognate::syntax {

/// As `Tree::parse_fragment`, or `Tree::parse_any` with no language; but it also takes code with errors, if a function
/// can be made out. Then all that is not in a function without errors is kDamaged, except for the names that no error
/// can bear on.
std::variant<Tree, ParseFailure> parse_leniently(std::string_view source, const Language* language);

}  // namespace cognate::syntax
