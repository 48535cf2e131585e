#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cli/examples.h"

namespace cognate::cli {

/// The program's commands. Each is a file in commands/, with a struct of its arguments and a function that returns the
/// exit status. Results go to standard output, and all else to the log.
class CommandLine {
 public:
  CommandLine(int argc, char** argv);

  /// The caller binds the command's options to the arguments that it gets.
  template <typename Arguments>
  std::pair<CLI::App*, Arguments*> add(const char* name, int (*function)(const Arguments&), const char* help) {
    const auto arguments = std::make_shared<Arguments>();
    CLI::App* command = app_.add_subcommand(name, help)->footer(examples_of(name));
    command->callback(
        [this, function, arguments] { chosen_ = [function, arguments] { return function(*arguments); }; });
    return {command, arguments.get()};
  }

  /// Without the program's name.
  const std::vector<std::string>& words() const { return words_; }

  /// Parses them, and runs the command that they name.
  int run();

 private:
  CLI::App app_;
  std::vector<std::string> words_;
  std::function<int()> chosen_;
};

}  // namespace cognate::cli
