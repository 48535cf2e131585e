#pragma once

#include <string>
#include <string_view>

namespace cognate::report {

/// Any bytes as text that is safe in an element or a quoted attribute.
std::string escaped(std::string_view text);

/// A whole page, which may run no script and load nothing. `title` is text, and `body` is HTML.
std::string make_document(std::string_view title, std::string_view style, std::string_view body);

}  // namespace cognate::report
