#pragma once

#include <string>

namespace cognate::cli {

/// What `--version` prints.
std::string describe_build();

}  // namespace cognate::cli
