#include "syntax/language.h"

#include <tree_sitter/api.h>

#include <array>
#include <stdexcept>

#include "base/text.h"
#include "syntax/languages/all.h"

namespace cognate::syntax {
namespace {

const auto& languages() {
  static const std::array all{javascript::facts(), typescript::facts(), typescript::tsx_facts(), python::facts(),
                              go::facts(),         cpp::facts(),        cpp::c_facts(),          java::facts(),
                              rust::facts(),       php::facts(),        csharp::facts(),         ruby::facts()};
  return all;
}

}  // namespace

void Language::assign(Traits given, std::string_view node_types) {
  traits.resize(ts_language_symbol_count(grammar));
  for (const std::string_view type : split_list(node_types)) {
    const TSSymbol symbol = ts_language_symbol_for_name(grammar, type.data(), type.size(), /*is_named=*/true);
    if (symbol == 0) throw std::logic_error(std::string(name) + " has no node type " + std::string(type));
    traits[symbol] |= given;
  }
}

const Language* language_named(std::string_view name) {
  const std::string lower = lower_case(name);
  for (const Language& language : languages()) {
    if (language.name == lower || is_listed(lower, language.aliases)) return &language;
  }
  return nullptr;
}

const Language* language_of_file(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  for (const Language& language : languages()) {
    if (is_listed(extension, language.extensions)) return &language;
  }
  return nullptr;
}

const Language& default_language() { return languages().front(); }

std::vector<const Language*> likely_languages(std::string_view code) {
  std::vector<const Language*> likely;
  std::vector<const Language*> rest;
  const auto is_shown = [&](std::string_view sign) { return code.find(sign) != std::string_view::npos; };
  for (const Language& language : languages()) {
    const bool suggested = std::ranges::any_of(language.signs, is_shown);
    if (language.was_plain_text ? !suggested : language.signs.empty()) continue;
    (suggested && !language.was_plain_text ? likely : rest).push_back(&language);
  }
  likely.insert(likely.end(), rest.begin(), rest.end());
  return likely;
}

std::vector<std::string> language_names() {
  std::vector<std::string> all;
  for (const Language& language : languages()) all.emplace_back(language.name);
  return all;
}

std::vector<std::string_view> split_list(std::string_view list) {
  std::vector<std::string_view> parts;
  while (!list.empty()) {
    parts.push_back(list.substr(0, list.find(' ')));
    list.remove_prefix(std::min(list.size(), parts.back().size() + 1));
  }
  return parts;
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (size_t start = 0, end = 0; start < text.size(); start = ++end) {
    while (end < text.size() && is_word_part(text[end])) ++end;
    if (end > start) words.push_back(text.substr(start, end - start));
  }
  return words;
}

std::vector<std::string_view> words_and_signs(std::string_view text) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const size_t length = std::max<size_t>(1, std::ranges::find_if_not(text, is_word_part) - text.begin());
    if (static_cast<unsigned char>(text[0]) > ' ') parts.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return parts;
}

bool is_word_part(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return byte >= 0x80 || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || (byte >= '0' && byte <= '9') ||
         byte == '_' || byte == '$';
}

bool has_line_break(std::string_view text) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n' || text[at] == '\r') return true;
    if (text[at] == '\xe2' && is_any(text.substr(at, 3), {"\u2028", "\u2029"})) return true;
  }
  return false;
}

}  // namespace cognate::syntax
