#pragma once

// Formats that data sets come in, and that are not read.

#include <string_view>

namespace cognate::data {

/// Throws an InputError that names the format and what to do, if a file that starts so is in one of them.
void refuse_other_format(std::string_view start, std::string_view path);

/// What to do with a file of this extension, which is in lower case; empty if it is none of theirs.
std::string_view remedy_for_extension(std::string_view extension);

}  // namespace cognate::data
