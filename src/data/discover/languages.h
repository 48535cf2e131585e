#pragma once

// The names of languages: those of src/syntax, and those that have no grammar there.

#include <filesystem>
#include <string_view>
#include "data/read_options.h"

namespace cognate::data {

/// Empty if the file is not source code.
std::string_view language_by_extension(const std::filesystem::path& path);
constexpr std::string_view kComponent = "component";  // of Vue or Svelte
constexpr std::string_view kNotebook = "notebook";

/// The file's language; or kComponent or kNotebook, which hold code in others. Empty if it is none of them.
std::string_view source_kind(const std::filesystem::path& path, Edition edition = Edition::kSecond);

/// The usual name, given any spelling such as "C++". Empty if it is not known.
std::string_view language_by_name(std::string_view name);
/// Refuses a name that is neither empty, known nor `other`. The message calls it `option`.
void check_language(std::string_view name, std::string_view option);
/// From the first word of a name such as python.001.json.gz or ruby_valid.jsonl. Empty if that is no language.
std::string_view language_of_table(const std::filesystem::path& path);

}  // namespace cognate::data
