#include "cli/command_line.h"
#include "cli/training.h"

namespace cognate::cli {
namespace {

int finetune(const TrainingArguments& arguments) {
  return train_or_launch([&] { return Run::finetune(read_config(arguments.path, arguments.settings)); }, arguments);
}

}  // namespace

void declare_finetune(CommandLine& line) {
  const auto [command, arguments] = line.add("finetune", finetune, "Train for the task that a YAML file names");
  arguments->command_line = line.words();
  arguments->declare_config(*command);
}

}  // namespace cognate::cli
