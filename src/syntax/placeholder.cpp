#include "syntax/placeholder.h"

#include "syntax/language.h"

namespace cognate::syntax {

bool is_placeholder(std::string_view word) {
  const size_t bar = word.find('_');
  return bar != std::string_view::npos && bar + 1 < word.size() &&
         is_any(word.substr(0, bar), {"VAR", "FUNC", "CLASS"}) &&
         word.find_first_not_of("0123456789", bar + 1) == std::string_view::npos;
}

}  // namespace cognate::syntax
