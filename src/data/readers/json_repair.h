#pragma once

#include <string>
#include <string_view>

namespace cognate::data {

/// JSON writers escape half of a surrogate pair when a string holds one, but it has no UTF-8 form.
void replace_lone_surrogates(std::string& json);

/// That, and the numbers that Python writes and a strict parser refuses: NaN and infinities become null, and integers
/// beyond 64 bits become strings.
std::string repair_json(std::string_view json);

}  // namespace cognate::data
