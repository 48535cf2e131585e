#include "base/config/yaml.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command_line.h"
#include "cli/training.h"

namespace cognate::cli {
namespace {

struct ResumeArguments : TrainingArguments {
  std::string config;  // for a checkpoint of ContraCode's
};

int resume(const ResumeArguments& arguments) {
  const bool is_file = fs::is_regular_file(arguments.path);
  if (is_file && arguments.config.empty()) {
    throw InputError("{} is a file, so the run needs a config; add --config CONFIG", printable(arguments.path));
  }
  if (!arguments.config.empty()) {
    if (fs::is_directory(arguments.path)) throw InputError("a run folder has its own config; leave out --config");
    std::vector<std::string> settings = arguments.settings;
    settings.push_back("resume_from=" + yaml_string(arguments.path));
    return train_or_launch([&] { return Run::pretrain(read_config(arguments.config, settings)); }, arguments);
  }
  return train_or_launch([&] { return Run::resume(arguments.path, arguments.settings); }, arguments);
}

}  // namespace

void declare_resume(CommandLine& line) {
  const auto [command, arguments] = line.add("resume", resume, "Continue a run from its newest checkpoint");
  arguments->command_line = line.words();
  command->add_option("RUN_DIR", arguments->path, "The run folder, or a pretraining checkpoint of ContraCode's")
      ->required();
  command->add_option("--config", arguments->config, "For ContraCode's checkpoint: the YAML file of the new run")
      ->type_name("PATH");
  declare_settings(*command, arguments->settings);
}

}  // namespace cognate::cli
