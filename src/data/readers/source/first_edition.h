#pragma once

// What Edition::kFirst does differently with source code. Runs resume by it, so it must never change.

#include <string_view>

#include "data/readers/item.h"

namespace cognate::data::first_edition {

/// `extension` is in lower case, with its dot.
bool is_source(std::string_view extension);

/// A file that does not parse is broken, and gives no function.
Items split_source(std::string_view source, std::string_view language);

}  // namespace cognate::data::first_edition
