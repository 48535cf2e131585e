#pragma once

#include <span>

#include "base/json.h"
#include "cognate/clones.h"

namespace cognate::cli {

// Each is one array.
Json describe(std::span<const SearchResult> results);
Json describe(std::span<const CloneGroup> groups);

/// With a line for each entry.
void print_json(const Json& array);

void print_table(std::span<const SearchResult> results);
void print_table(std::span<const CloneGroup> groups);

}  // namespace cognate::cli
