#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "syntax/language.h"

namespace cognate::syntax {

struct Script {
  std::string text;
  const Language* language;  // never null
  int first_line;            // of the component, on which `text` starts
};

/// The scripts of a Vue or Svelte component, in order. Left out are those that are blank, commented out, data such as
/// JSON, or in a language without a grammar.
std::vector<Script> scripts_of_component(std::string_view source);

}  // namespace cognate::syntax
