#include "cli/command_line.h"
#include "cli/training.h"

namespace cognate::cli {
namespace {

int pretrain(const TrainingArguments& arguments) {
  return train_or_launch([&] { return Run::pretrain(read_config(arguments.path, arguments.settings)); }, arguments);
}

}  // namespace

void declare_pretrain(CommandLine& line) {
  const auto [command, arguments] = line.add("pretrain", pretrain, "Train an encoder as a YAML file says");
  arguments->command_line = line.words();
  arguments->declare_config(*command);
}

}  // namespace cognate::cli
