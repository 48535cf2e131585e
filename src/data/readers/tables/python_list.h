#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cognate::data {

/// The strings of a list or set that Python's `repr` wrote, or of an array as NumPy prints it. Nothing if `text` is
/// anything else; none of it is run.
std::optional<std::vector<std::string>> parse_python_list(std::string_view text);

}  // namespace cognate::data
