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

/// Trains in this process, or starts the ranks that the config asks for and waits for them. It gives the exit status.
/// `make_run` is called once it is known whether this process is the one that speaks.
int train_or_launch(const std::function<Run()>& make_run, const TrainingArguments& arguments);

}  // namespace cognate::cli
