#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>
#include "base/files.h"

namespace cognate {

/// For exec: pointers into `words`, and a null.
std::vector<char*> as_c_list(std::vector<std::string>& words);

/// Runs this program again, with its output and errors in the new file `log`. It gives the status as wait(2) does; or
/// none if the child was still running at `deadline`, when it is killed.
std::optional<int> run_self(std::vector<std::string> arguments, const std::filesystem::path& log,
                            std::chrono::steady_clock::time_point deadline);

/// A running program whose standard output is read. No shell takes part.
class ProgramOutput {
 public:
  /// The program is looked for on PATH. `variables` are `NAME=value`, and override this process's.
  ProgramOutput(std::vector<std::string> command, std::vector<std::string> variables);
  ProgramOutput(const ProgramOutput&) = delete;
  ProgramOutput& operator=(const ProgramOutput&) = delete;
  ~ProgramOutput();

  /// Under which the output can be opened. It is empty if the program did not start.
  std::string path() const;
  /// After the output is read. Gives why the program failed, or nothing.
  std::string finish();

 private:
  File errors_;
  std::string failure_;
  int output_ = -1;
  int child_ = 0;
};

}  // namespace cognate
