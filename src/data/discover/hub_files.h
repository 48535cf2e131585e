#pragma once

#include "data/discover/corpus_files.h"

namespace cognate::data {

/// Downloads the files of `hf:owner/name[@revision][/path]` that are to be read, unless the cache has them. The path
/// may be a file, a folder or a glob.
InputFiles list_hub_input(const std::string& address, size_t number, const ReadOptions& options);

}  // namespace cognate::data
