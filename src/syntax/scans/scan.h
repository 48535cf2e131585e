#pragma once

// Finds functions by their tokens and brackets alone. A scan understands little, so little can defeat it: no macro,
// no new syntax, no mistake inside a body. On code that parses, it aims to give what the syntax tree gives.

#include <string_view>

#include "syntax/scans/brackets.h"

namespace cognate::syntax {

/// `lexis` is not kUnknown.
Sketch scan(std::string_view source, Lexis lexis);

namespace scans {

/// C, C++ and Java.
Sketch declarations(const Tokens& tokens, Lexis lexis);
Sketch go(const Tokens& tokens);
Sketch javascript(const Tokens& tokens);
Sketch python(const Tokens& tokens);

}  // namespace scans
}  // namespace cognate::syntax
