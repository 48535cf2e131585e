#pragma once

// What pretrain, finetune and resume share.

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "train/run.h"

namespace cognate::cli {

struct TrainingArguments {
  std::string path;  // of the config, or of what to resume
  std::vector<std::string> settings;
  std::vector<std::string> command_line;  // with which to start the ranks

  void declare_config(CLI::App& command);
};

/// This process's rank. All but rank 0 then log only errors.
distributed::Placement take_place();

/// Trains in this process, or starts the ranks that the config asks for and waits for them.
int train_or_launch(train::Request request, const TrainingArguments& arguments);

}  // namespace cognate::cli
