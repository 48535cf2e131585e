#pragma once

#include <vector>

#include "syntax/scans/brackets.h"

namespace cognate::syntax::scans {

/// What the tokens before a brace declare in C, C++ or Java. Unknown words are taken for macros.
struct Heading {
  enum class Declares : uint8_t { kNothing, kValue, kFunction, kClass, kEnum, kNamespace };

  Declares declares = Declares::kNothing;
  int name = kNoToken;
  int name_end = kNoToken;  // its last token
  bool has_initializers = false;
};

/// Reads the tokens from `first` up to `brace`.
Heading read_heading(const Tokens& tokens, int first, int brace, Lexis lexis);
/// All but the end of its code. The tokens from `first` may begin with what belongs to no function.
FunctionSketch sketch_heading(const Tokens& tokens, int first, const Heading& heading, Lexis lexis);

bool looks_like_macro(std::string_view word);

}  // namespace cognate::syntax::scans
