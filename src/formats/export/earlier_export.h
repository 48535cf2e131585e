#pragma once

// How an export is told from a user's files, which are never replaced.

#include "base/files.h"

namespace cognate::formats {

/// Records in its config.json every file that `folder` holds now, with its checksum.
void list_files_in_config(const fs::path& folder);

/// Where `path` leads, through links. An InputError unless that place is free, is empty, or holds an export as Cognate
/// wrote it: a file if `one_file`, and else a folder.
fs::path replaceable_target(const fs::path& path, bool one_file);

}  // namespace cognate::formats
