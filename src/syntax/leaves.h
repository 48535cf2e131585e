#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "syntax/language.h"

namespace cognate::syntax {

struct Leaf {
  enum Kind : uint8_t { kOther, kLiteral, kRemark };

  std::string_view text;
  Kind kind;
};

/// The tokens of `source` just as the grammar has them, but with each string, character literal and comment as one. It
/// passes over errors; there are none if those are too many.
std::optional<std::vector<Leaf>> leaves_of(const std::string& source, const Language& language);

}  // namespace cognate::syntax
