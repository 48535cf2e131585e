#pragma once

#include <string_view>

#include "base/files.h"

namespace cognate {

/// Throws an InputError if a file that starts with `head` is what a failed download leaves: nothing, a Git LFS pointer
/// or a web page.
void refuse_failed_download(std::string_view head, const fs::path& path);

}  // namespace cognate
