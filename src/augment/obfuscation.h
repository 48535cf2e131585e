#pragma once

// Hiding names, for the tasks that predict them.

#include <string>
#include <string_view>
#include <vector>

#include "augment/grammars.h"
#include "base/random.h"

namespace cognate::augment {

struct Obfuscation {
  struct Name {
    std::string placeholder;
    std::string original;
  };
  struct Use {
    size_t name;   // a place in `names`
    size_t start;  // in `code`
  };
  std::string code;
  std::vector<Name> names{};  // in the order in which they first stand in the code
  std::vector<Use> uses{};    // in their order
};

/// Replaces each name that the code declares, everywhere, by CLASS_i, FUNC_i or VAR_i: each with `probability`, and at
/// least one. Comments and docstrings go, since they may spell the names out. Code that does not parse or declares
/// nothing gives no names. An empty `language` is guessed.
Obfuscation obfuscate(std::string_view code, std::string_view language, double probability, Random random,
                      Grammars grammars = Grammars::kAll);

/// For code whose names are hidden already, so that each is its own original. Comments and docstrings go, and a word
/// in a string does not count. In code that does not parse, each word counts.
Obfuscation find_placeholders(std::string_view code, std::string_view language, Grammars grammars = Grammars::kAll);

/// The name of the one function in `code`; empty if it has none.
std::string find_function_name(std::string_view code, std::string_view language, Grammars grammars = Grammars::kAll);
/// Writes `x` for each word that is `name`, unless it is a member of an object other than `this` or `self`.
std::string without_name(std::string_view code, std::string_view name);

}  // namespace cognate::augment
