#include "syntax/recovery.h"

namespace cognate::syntax {

std::variant<Sketch, ParseFailure> sketch_file(std::string_view source, const Language& language) {
  auto parsed = Tree::parse_file(source, language);
  if (const auto* failure = std::get_if<ParseFailure>(&parsed); failure != nullptr && !failure->past_limit) {
    parsed = Tree::parse_with_errors(source, language);
  }
  if (auto* failure = std::get_if<ParseFailure>(&parsed)) return std::move(*failure);
  return sketch_of(std::get<Tree>(parsed));
}

}  // namespace cognate::syntax
