#pragma once

#include <array>
#include <string>
#include <string_view>

#include "base/random.h"

namespace cognate::augment {

/// Two parts of a program, which may overlap, and differ if they can. Each is a run of sibling nodes in its syntax
/// tree, or a run of lines if there is no tree. An empty `language` is guessed.
std::array<std::string, 2> cut_two_spans(std::string_view code, std::string_view language, Random random);

}  // namespace cognate::augment
