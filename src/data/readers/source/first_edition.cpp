#include "data/readers/source/first_edition.h"

#include "data/readers/source/source_pieces.h"
#include "syntax/functions.h"

namespace cognate::data::first_edition {

bool is_source(std::string_view extension) {
  static const std::vector<std::string_view> known = syntax::split_list(
      ".bash .c .cbl .cc .cjs .clj .cljc .cljs .cob .coffee .cpp .cs .cts .cu .cuh .cxx .dart .el .erl .ex .exs .f "
      ".f03 .f90 .f95 .fs .go .groovy .h .hh .hpp .hs .hxx .java .jl .js .jsx .kt .kts .lisp .lua .m .mjs .ml .mm "
      ".mts .nim .pas .php .pl .pm .ps1 .psm1 .py .r .rake .rb .rkt .rs .scala .scm .sh .sol .swift .ts .tsx .vb "
      ".zig");
  return syntax::is_listed(extension, known);
}

Items split_source(std::string_view source, std::string_view language) {
  const syntax::Language* grammar = syntax::language_named(language);
  if (grammar == nullptr || grammar->was_plain_text) {
    return cut_into_pieces(source, language);
  }
  const auto parsed = syntax::parse_for_functions(source, *grammar);
  if (const auto* failure = std::get_if<syntax::ParseFailure>(&parsed)) return {Broken{failure->line, failure->reason}};
  Items items;
  for (const auto& [code, name, line] : syntax::extract_functions(std::get<syntax::Tree>(parsed))) {
    items.emplace_back(record_of_code(code, name, line, language));
  }
  return items;
}

}  // namespace cognate::data::first_edition
