#include "augment/grammars.h"

namespace cognate::augment {

bool has_grammar(std::string_view language, Grammars grammars) {
  const syntax::Language* known = syntax::language_named(language);
  return known == nullptr ? language.empty() : grammars == Grammars::kAll || !known->was_plain_text;
}

std::variant<syntax::Tree, syntax::ParseFailure> parse_whole(std::string_view code, std::string_view language,
                                                             Grammars grammars) {
  const syntax::Language* known = syntax::language_named(language);
  auto parsed = known == nullptr ? syntax::Tree::parse_any(code) : syntax::Tree::parse_fragment(code, *known);
  const auto* tree = std::get_if<syntax::Tree>(&parsed);
  if (tree == nullptr || has_grammar(tree->language().name, grammars)) return parsed;
  return syntax::ParseFailure{1, "in no language that has a grammar", false};
}

}  // namespace cognate::augment
