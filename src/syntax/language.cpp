#include "syntax/language.h"

#include <tree_sitter/api.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "base/text.h"

namespace cognate::syntax {

Language javascript();

namespace {

const auto& languages() {
  static const std::array all{javascript()};
  return all;
}

}  // namespace

void Language::assign_trait(Trait trait, const std::vector<std::string_view>& node_types) {
  traits.resize(ts_language_symbol_count(grammar));
  for (const std::string_view type : node_types) {
    const TSSymbol symbol = ts_language_symbol_for_name(grammar, type.data(), type.size(), /*is_named=*/true);
    if (symbol == 0) throw std::logic_error("the grammar has no node type " + std::string(type));
    traits[symbol] |= trait;
  }
}

const Language* language_named(std::string_view name) {
  const std::string lower = lower_case(name);
  for (const Language& language : languages()) {
    if (language.name == lower || std::ranges::count(language.aliases, lower) > 0) return &language;
  }
  return nullptr;
}

const Language* language_of_file(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  for (const Language& language : languages()) {
    if (std::ranges::count(language.extensions, extension) > 0) return &language;
  }
  return nullptr;
}

const Language& default_language() { return languages().front(); }

std::vector<std::string> source_extensions() {
  std::vector<std::string> all;
  for (const Language& language : languages()) {
    all.insert(all.end(), language.extensions.begin(), language.extensions.end());
  }
  return all;
}

}  // namespace cognate::syntax
