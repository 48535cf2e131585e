#include "base/memory.h"
#include "cli/arguments.h"
#include "cli/command_line.h"
#include "cli/training.h"
#include "train/config/read_config.h"
#include "train/memory/plan_summary.h"

namespace cognate::cli {
namespace {

struct PlanArguments {
  std::string config;
  std::vector<std::string> settings;
  bool json = false;
};

int plan(const PlanArguments& arguments) {
  const formats::Json facts =
      train::summarize_plan(train::read_new_config(read_config(arguments.config, arguments.settings)));
  if (arguments.json) {
    fmt::print("{}", formats::to_text(facts));
    return 0;
  }
  for (const auto& [key, value] : facts.items()) {
    const bool is_size = key.ends_with("_bytes");
    std::string label = is_size ? key.substr(0, key.rfind('_')) : key;
    std::ranges::replace(label, '_', ' ');
    fmt::print("{:20} {}\n", label,
               is_size                   ? describe_bytes(value.get<int64_t>())
               : value.is_string()       ? value.get<std::string>()
               : value.is_number_float() ? fmt::format("{:.2f}", value.get<double>())
                                         : value.dump());
  }
  return 0;
}

}  // namespace

void declare_plan(CommandLine& line) {
  const auto [command, arguments] =
      line.add("plan", plan, "Show the memory that a config needs and its steps in an epoch, without training");
  command->add_option("CONFIG", arguments->config, "The YAML file")->required();
  declare_settings(*command, arguments->settings);
  command->add_flag("--json", arguments->json, "Print one JSON object");
}

}  // namespace cognate::cli
