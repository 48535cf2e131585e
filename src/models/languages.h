#pragma once

// The languages that an encoder or a decoder has rows for. CodeGen's have a suffix, as in `java_sa`.

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace cognate::models {

/// What ends the name of a language in which DOBF lists the hidden names.
constexpr std::string_view kDictionarySuffix = "_dictionary";

/// The place of that very name, or else of the first that adds a suffix to it and is no dictionary.
std::optional<int32_t> find_language(std::span<const std::string> languages, std::string_view name);
/// Without its suffix; empty for a dictionary, which is no code.
std::string_view code_language(std::string_view name);

/// What is wrong with the list in `key`, as a sentence that starts with that; or nothing.
std::string check_languages(std::string_view key, std::span<const std::string> languages);

}  // namespace cognate::models
