#pragma once

// What pretrain, finetune and resume share.

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "cognate/run.h"

namespace cognate::cli {

struct TrainingArguments {
  std::string path;  // of the config, or of what to resume
  std::vector<std::string> settings;
  std::vector<std::string> command_line;  // with which to start the ranks

  void declare_config(CLI::App& command);
};

/// The file, with `settings` over it.
RunConfig read_config(const std::string& file, const std::vector<std::string>& settings);

void warn_if_start_was_best(const RunResult& result);

/// How a caller takes part in `train_or_launch`.
struct Training {
  /// It is called once it is known whether this process is the one that speaks.
  std::function<Run()> make_run;
  /// If ranks are to be started: gives their command line.
  std::function<std::vector<std::string>()> prepare_ranks;
  /// If this process trains: before it does, and after. The second gives the exit status.
  std::function<void(Run&)> prepare_run;
  std::function<int(const RunResult&)> conclude;
};

/// Trains in this process, or starts the ranks that the config asks for and waits for them. It gives the exit status.
int train_or_launch(const Training& training);
/// The same for a command, which prints the result.
int train_or_launch(const std::function<Run()>& make_run, const TrainingArguments& arguments);

}  // namespace cognate::cli
