#include "cli/command_line.h"
#include "cli/training.h"

namespace cognate::cli {
namespace {

int finetune(const TrainingArguments& arguments) {
  return train_or_launch(
      train::request_new_run(arguments.path, arguments.settings, train::Command::kFinetune, take_place()), arguments);
}

}  // namespace

void declare_finetune(CommandLine& line) {
  const auto [command, arguments] = line.add("finetune", finetune, "Train for the task that a YAML file names");
  arguments->command_line = line.words();
  arguments->declare_config(*command);
}

}  // namespace cognate::cli
