#include "models/languages.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "base/text.h"
#include "data/sampling/packing.h"

namespace cognate::models {

std::optional<int32_t> find_language(std::span<const std::string> languages, std::string_view name) {
  auto found = std::ranges::find(languages, name);
  if (found == languages.end() && !name.empty()) found = std::ranges::find(languages, name, code_language);
  return found == languages.end() ? std::nullopt : std::optional(static_cast<int32_t>(found - languages.begin()));
}

std::string_view code_language(std::string_view name) {
  if (name.ends_with(kDictionarySuffix)) return "";
  for (const std::string_view suffix : {"_sa", "_obfuscated", "_monolingual"}) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return name;
}

std::string check_languages(std::string_view key, std::span<const std::string> languages) {
  if (std::ssize(languages) > data::kMostLanguages)
    return fmt::format("{} has over {} languages; remove some", key, data::kMostLanguages);
  for (const std::string& language : languages) {
    if (std::ranges::count(languages, language) > 1)
      return fmt::format("{} has {} twice; remove one", key, printable(language));
  }
  return "";
}

}  // namespace cognate::models
