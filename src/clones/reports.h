#pragma once

#include <string>

#include "base/files.h"
#include "cognate/clones.h"

namespace cognate::clones {

/// SARIF 2.1.0, with a result for each new function or, with no baseline, for each group. Its paths start from the
/// repository that holds `source`, or else from the working folder.
std::string make_sarif(const Clones& found, const fs::path& source);

/// A page that shows the two functions of each link side by side. It reads their code from the sources.
std::string make_page(const Clones& found);

}  // namespace cognate::clones
