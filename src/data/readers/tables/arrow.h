#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tables/plugin.h"

namespace cognate::data {

/// Of a file that starts so, if it takes Arrow to read it.
std::optional<tables::Format> arrow_format_of(std::string_view start);

/// Loads Arrow the first time. A pipe, a damaged file or a build without Arrow is an InputError, here or in reading.
std::unique_ptr<tables::Decoder> open_with_arrow(const std::string& path, tables::Format format);

/// An estimate of what Arrow's code takes: 0 until it is loaded.
int64_t arrow_library_bytes();

}  // namespace cognate::data
