#pragma once

#include <string_view>

namespace cognate::syntax {

/// What stands for a hidden name, such as `VAR_0`.
bool is_placeholder(std::string_view word);

}  // namespace cognate::syntax
