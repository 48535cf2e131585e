#pragma once

// The version mark that each JSON file of ours starts with.

#include <string_view>

#include "base/json.h"

namespace cognate::formats {

using cognate::Json;
using cognate::to_text;
using cognate::with_json_file;

/// The first keys of a file in one of our formats.
Json format_header(std::string_view format, int version);
/// Refuses another format, and a version newer than `newest`.
void check_format(const Json& document, std::string_view format, int newest, const fs::path& path);

}  // namespace cognate::formats
