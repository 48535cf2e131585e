#pragma once

#include <string_view>

#include "data/readers/item.h"

namespace cognate::data {

/// `name` and `language` may be empty.
Record record_of_code(std::string_view code, std::string_view name, int64_t line, std::string_view language);

/// For a language without a grammar: pieces of about a function's length.
Items cut_into_pieces(std::string_view source, std::string_view language);

}  // namespace cognate::data
