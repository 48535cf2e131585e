#pragma once

#include <string>
#include <vector>

namespace cognate::distributed {

/// Runs this program with `arguments` as each of `ranks` local ranks, which meet on loopback, and returns the job's
/// exit status. It passes SIGINT and SIGTERM on. When one rank fails it kills the rest, and none outlives this process.
int launch(const std::vector<std::string>& arguments, int ranks);

}  // namespace cognate::distributed
