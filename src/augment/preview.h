#pragma once

#include <string>
#include <string_view>

namespace cognate::augment {

/// Two programs in columns, `width` characters in all. Long lines wrap, and long programs are cut.
std::string side_by_side(std::string_view left, std::string_view right, int width);

}  // namespace cognate::augment
