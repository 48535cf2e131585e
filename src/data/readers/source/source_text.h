#pragma once

// The text of a source file, whether it lies on disk or in a row.

#include <filesystem>
#include <string>
#include <string_view>

namespace cognate::data {

/// The size of the largest file of this kind that is read.
size_t source_limit(const std::filesystem::path& path);

/// In UTF-8. Of a file that is over its limit, only the start.
std::string read_source(const std::filesystem::path& path);

std::string with_unix_line_ends(std::string_view text);

bool is_binary(std::string_view text);
bool is_minified(const std::filesystem::path& name, std::string_view text);
bool is_minified_file(const std::filesystem::path& path);

}  // namespace cognate::data
