#pragma once

// Text as lower-case words, so that a word has the same pieces in `itemCount`, `item_count` and "Item count". Stored
// models depend on these rules, which must therefore never change.

#include <string>
#include <string_view>

#include "base/json.h"

namespace cognate::tokenize {

/// What `Tokenizer::normalization` calls it.
constexpr std::string_view kSplitNames = "split_names";

/// Each word and each run of ASCII signs gets one space before it, and there is no other white space. Names are split
/// at underscores and where a capital starts a word.
std::string split_names(std::string_view text);

/// The same as a list of normalizers, for a tokenizer.json.
const SortedJson& split_names_steps();

}  // namespace cognate::tokenize
