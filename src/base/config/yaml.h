#pragma once

// YAML text, within limits.

#include <string>
#include <string_view>
#include <vector>

namespace YAML {  // NOLINT(readability-identifier-naming)
class Node;
}

namespace cognate {

/// Throws a YAML::Exception for text that is not valid, or that is too large once its aliases are expanded.
std::vector<YAML::Node> load_yaml(const std::string& text);

/// A string that reads back byte for byte: in quotes or, if it is not UTF-8, as `!!binary`.
std::string yaml_string(std::string_view bytes);

/// The bytes of a scalar.
std::string bytes_of_scalar(const YAML::Node& scalar);

}  // namespace cognate
