#include "train/config/read_config.h"

#include "base/error.h"
#include "base/text.h"
#include "hub/repository.h"
#include "train/checkpoint/run_folder.h"
#include "train/config/starting_point.h"

namespace cognate::train {
namespace {

/// A run's own config has every key that its release knew.
constexpr int64_t kEditionWithoutKey = 1;

void read_into(Options& table, const RunConfig& given) {
  table.read(given.yaml, given.name);
  for (const std::string& setting : given.settings) table.set(setting);
}

/// The rules between the model's keys and those of other sections.
void check_model(const Config& config, Options& table) {
  const bool needs_head = config.trains_projection();
  if (table.given("model.projection") && needs_head != (config.model.projection > 0)) {
    table.report("model.projection",
                 fmt::format("model.projection is {}, but the {} {} trains {} projection head; remove the key",
                             config.model.projection, config.spec().section_name(), config.spec().name,
                             needs_head ? "a" : "no"));
  }
  if (config.model.lora.is_on() && config.init.empty() && config.resume_from.empty())
    table.report("lora.rank", "lora.rank would keep random weights frozen; give init, or remove it");
  if (config.model.lora.is_on() && config.task.freeze_encoder)
    table.report("lora.rank", "lora.rank does not apply to a frozen encoder; remove it or task.freeze_encoder");
  if (const int64_t most = config.model.input_rules().longest; config.data.max_length > most) {
    table.report("data.max_length",
                 fmt::format("data.max_length is {}, but the model has positions for at most {} tokens; lower it",
                             config.data.max_length, most));
  }
}

void finish(Config& config, Options& table) {
  const auto check_exist = [&](const std::string& key, const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      if (std::error_code error; !fs::exists(path, error) && !data::is_glob(path) && !hub::is_address(path)) {
        table.report(key, fmt::format("{} names {}, which does not exist; paths are relative to the working folder",
                                      key, printable(path)));
      }
    }
  };
  check_exist("data.train", config.data.train);
  check_exist("data.valid", config.data.valid);
  if (config.validation.patience > 0 && config.data.valid.empty() && config.data.valid_fraction == 0) {
    table.report("validation.patience",
                 "validation.patience needs held-out examples; set data.valid or data.valid_fraction");
  }
  if (config.validation.keep_start && config.data.valid.empty() && config.data.valid_fraction == 0) {
    table.report("validation.keep_start",
                 "validation.keep_start needs held-out examples; set data.valid or data.valid_fraction");
  }
  check_model(config, table);
  check_task(config, table);
  exclude_unused(config, table);
  table.validate();
  config.resolve();
}

}  // namespace

RunConfig read_config_file(const fs::path& file) {
  constexpr uint64_t kMaxConfigBytes = 4 << 20;
  return {read_file(file, kMaxConfigBytes), file.string()};
}

std::string read_run_dir(const RunConfig& given) {
  Config config;
  Options table = config.table();
  read_into(table, given);
  return config.run.dir;
}

Config read_new_config(const RunConfig& given, Command command) {
  Config config;
  Options table = config.table();
  read_into(table, given);
  choose_task(config, table, command);
  adopt_starting_point(config, table);
  finish(config, table);
  return config;
}

Config read_resumed_config(const fs::path& run, const std::optional<fs::path>& checkpoint,
                           const std::vector<std::string>& settings) {
  Config before;
  Options before_table = before.table();
  before.data.edition = kEditionWithoutKey;
  read_into(before_table, read_config_file(checkpoint.value_or(run) / RunFolder::kConfigFile));

  Config config;
  Options table = config.table();
  config.data.edition = kEditionWithoutKey;
  read_into(table, read_config_file(run / RunFolder::kConfigFile));
  before.run.dir = config.run.dir = fs::absolute(run).string();  // the folder may have moved
  for (const std::string& setting : settings) table.set(setting);
  for (const Option& option : table.all()) {
    const std::string was = before_table.at(option.key()).value();
    if (!option.is_fixed() || option.value() == was) continue;
    table.report(option.key(), fmt::format("{} cannot change on resume, and was {}; to change it, start a new run",
                                           option.key(), printable(was)));
  }
  choose_task(config, table, config.task.kind.empty() ? Command::kPretrain : Command::kFinetune);
  if (!checkpoint) adopt_starting_point(config, table);
  finish(config, table);
  return config;
}

}  // namespace cognate::train
