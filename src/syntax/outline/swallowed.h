#pragma once

#include "syntax/outline/sketch.h"

namespace cognate::syntax {

/// For a language that has no scan. Where error recovery has left `fn`, `def` or `function` outside any function, adds
/// the function that starts there, and ends it by its indentation.
void add_swallowed(const Tree& tree, Sketch& sketch);

}  // namespace cognate::syntax
