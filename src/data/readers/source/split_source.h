#pragma once

#include <string_view>

#include "data/read_options.h"
#include "data/readers/item.h"

namespace cognate::data {

/// The examples in the text of a source file, whose `kind` is as `source_kind` gives it: its functions, and the counts
/// of those left out; or in a language without a grammar, pieces; or with `whole_files`, all its code.
Items split_source(std::string_view text, std::string_view kind, const ReadOptions& options);

}  // namespace cognate::data
