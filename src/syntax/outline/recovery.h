#pragma once

// Reads code that its grammar does not take.

#include <string_view>
#include <variant>

#include "syntax/outline/sketch.h"

namespace cognate::syntax {

/// Fails only past a limit.
std::variant<Sketch, ParseFailure> sketch_file(std::string_view source, const Language& language);

}  // namespace cognate::syntax
