#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

#include "syntax/tree.h"

namespace cognate::augment {

/// A run of the first edition goes on as it began: without the later grammars, and with no tree for code with an error.
enum class Grammars : uint8_t { kAll, kFirstEdition };

/// An empty `language` is guessed, and so has one.
bool has_grammar(std::string_view language, Grammars grammars);

/// Takes no errors. The language must have a grammar.
std::variant<syntax::Tree, syntax::ParseFailure> parse_whole(std::string_view code, std::string_view language,
                                                             Grammars grammars);

}  // namespace cognate::augment
