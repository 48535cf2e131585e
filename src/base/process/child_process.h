#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cognate {

/// For exec: pointers into `words`, and a null.
std::vector<char*> as_c_list(std::vector<std::string>& words);

/// Runs this program again, with its output and errors in the new file `log`. It gives the status as wait(2) does; or
/// none if the child was still running at `deadline`, when it is killed.
std::optional<int> run_self(std::vector<std::string> arguments, const std::filesystem::path& log,
                            std::chrono::steady_clock::time_point deadline);

}  // namespace cognate
