#pragma once

// What it takes to split source files into functions. Edition::kFirst is not held to it.

#include <span>
#include <string_view>

#include "data/discover/corpus_files.h"
#include "data/read_options.h"

namespace cognate::data {

/// Throws an InputError that names `place` if a source text of this kind does not fit `memory_room`.
void check_room_to_split(std::string_view place, std::string_view text, std::string_view kind,
                         const ReadOptions& options);

/// The most that reading these files holds at once. If that does not fit `memory_room`, an InputError.
int64_t estimate_reading(std::span<const CorpusFile* const> files, const ReadOptions& options);

}  // namespace cognate::data
