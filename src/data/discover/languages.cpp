#include "data/discover/languages.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "data/readers/source/first_edition.h"
#include "syntax/language.h"

namespace cognate::data {
namespace {

struct PlainLanguage {
  std::string_view name;
  std::string_view extensions;  // each followed by a space
  std::string_view alias{};
};

// clang-format off
constexpr std::array<PlainLanguage, 28> kPlainLanguages{{
    {"clojure", ".clj .cljs .cljc "},   {"cobol", ".cob .cbl "},            {"coffeescript", ".coffee "},
    {"cuda", ".cu .cuh "},              {"dart", ".dart "},                 {"elixir", ".ex .exs "},
    {"erlang", ".erl "},                {"fortran", ".f .f90 .f95 .f03 "},  {"fsharp", ".fs ", "f#"},
    {"groovy", ".groovy "},             {"haskell", ".hs "},                {"julia", ".jl "},
    {"kotlin", ".kt .kts "},            {"lisp", ".lisp .el .scm .rkt "},   {"lua", ".lua "},
    {"nim", ".nim "},                   {"objective-c", ".m .mm ", "objc"}, {"ocaml", ".ml "},
    {"pascal", ".pas "},                {"perl", ".pl .pm "},               {"powershell", ".ps1 .psm1 "},
    {"r", ".r "},                       {"scala", ".scala "},               {"shell", ".sh .bash ", "bash"},
    {"solidity", ".sol "},              {"swift", ".swift "},               {"visual-basic", ".vb "},
    {"zig", ".zig "},
}};
// clang-format on

}  // namespace

std::string_view language_by_extension(const std::filesystem::path& path) {
  if (const syntax::Language* language = syntax::language_of_file(path)) return language->name;
  if (!path.has_extension()) return "";
  const std::string extension = lower_case(path.extension().string()) + ' ';
  const auto* found = std::ranges::find_if(kPlainLanguages, [&](const PlainLanguage& language) {
    return language.extensions.find(extension) != std::string_view::npos;
  });
  return found == kPlainLanguages.end() ? "" : found->name;
}

std::string_view source_kind(const std::filesystem::path& path, Edition edition) {
  const std::string extension = lower_case(path.extension().string());
  if (edition == Edition::kFirst) return first_edition::is_source(extension) ? language_by_extension(path) : "";
  if (extension == ".vue" || extension == ".svelte") return kComponent;
  return extension == ".ipynb" ? kNotebook : language_by_extension(path);
}

std::string_view language_by_name(std::string_view name) {
  if (name.empty()) return "";
  if (const syntax::Language* language = syntax::language_named(name)) return language->name;
  const std::string lower = lower_case(name);
  const auto* found = std::ranges::find_if(kPlainLanguages, [&](const PlainLanguage& language) {
    return language.name == lower || language.alias == lower;
  });
  return found == kPlainLanguages.end() ? "" : found->name;
}

void check_language(std::string_view name, std::string_view option) {
  if (name.empty() || name == "other" || !language_by_name(name).empty()) return;
  throw InputError("{} is {}, which is not known; use a name such as python or ruby, or `other`", option,
                   printable(name));
}

std::string_view language_of_table(const std::filesystem::path& path) {
  const std::string name = path.filename().string();
  const std::string word = name.substr(0, name.find_first_of("._-"));
  return word.size() < 2 ? "" : language_by_name(word);  // c.jsonl may well follow a.jsonl and b.jsonl
}

}  // namespace cognate::data
