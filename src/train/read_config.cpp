#include "train/read_config.h"

#include "base/error.h"
#include "base/text.h"
#include "formats/load_model.h"
#include "formats/model_folder.h"
#include "train/run_folder.h"

namespace cognate::train {
namespace {

constexpr uint64_t kMaxConfigBytes = 4 << 20;

void read_into(Options& table, const fs::path& file, const std::vector<std::string>& settings) {
  table.read(read_file(file, kMaxConfigBytes), file.string());
  for (const std::string& setting : settings) table.set(setting);
}

/// Reports what `check` throws as a problem with `key`.
template <typename Check>
void check_key(Options& table, const std::string& key, const Check& check) {
  try {
    check();
  } catch (const InputError& error) {
    table.report(key, fmt::format("{}: {}", key, error.what()));
  }
}

/// The architecture and the tokenizer come with the weights; the config may repeat them, but not differ.
void adopt_initial_model(Config& config, Options& table) {
  const models::Description initial = formats::read_description(formats::locate_model(config.init));
  Config theirs;
  theirs.model = initial.options;
  const Options their_table = theirs.table();
  for (const Option& option : their_table.all()) {
    const std::string& key = option.key();
    if (!key.starts_with("model.") || !option.is_fixed() || !their_table.applies(option) || !table.given(key)) continue;
    if (const std::string ours = table.at(key).value(); ours != option.value() && !table.at(key).is_auto()) {
      table.report(key,
                   fmt::format("{} is {}, but the model in init has {}; remove the key", key, ours, option.value()));
    }
  }
  if (table.given("model.dropout")) theirs.model.dropout = config.model.dropout;
  config.model = theirs.model;
  if (!table.given("data.max_length")) config.data.max_length = initial.max_length;
  if (config.data.vocab_size) {
    table.report("data.vocab_size",
                 "data.vocab_size does not apply, since the model in init has a tokenizer; remove it");
  }
  if (config.data.tokenizer.empty()) return;
  check_key(table, "data.tokenizer", [&] {
    if (tokenize::Tokenizer::load(config.data.tokenizer).serialized() == initial.tokenizer.serialized()) return;
    throw InputError("this is not the tokenizer that the model in init was trained with; remove the key");
  });
}

/// What a run needs only until its first checkpoint.
void check_starting_point(Config& config, Options& table) {
  if (!config.init.empty()) {
    check_key(table, "init", [&] { adopt_initial_model(config, table); });
  } else if (!config.data.tokenizer.empty()) {
    check_key(table, "data.tokenizer", [&] { tokenize::Tokenizer::load(config.data.tokenizer); });
  }
}

void finish(Config& config, Options& table) {
  const auto check_exist = [&](const std::string& key, const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      if (std::error_code error; !fs::exists(path, error) && !data::is_glob(path)) {
        table.report(key, fmt::format("{} names {}, which does not exist; paths are relative to the working folder",
                                      key, printable(path)));
      }
    }
  };
  check_exist("data.train", config.data.train);
  check_exist("data.valid", config.data.valid);
  table.validate();
  config.resolve();
}

}  // namespace

Config read_new_config(const fs::path& file, const std::vector<std::string>& settings) {
  Config config;
  Options table = config.table();
  read_into(table, file, settings);
  check_starting_point(config, table);
  finish(config, table);
  return config;
}

Config read_resumed_config(const fs::path& run, const std::optional<fs::path>& checkpoint,
                           const std::vector<std::string>& settings) {
  Config before;
  Options before_table = before.table();
  read_into(before_table, checkpoint.value_or(run) / RunFolder::kConfigFile, {});

  Config config;
  Options table = config.table();
  read_into(table, run / RunFolder::kConfigFile, {});
  before.run.dir = config.run.dir = fs::absolute(run).string();  // the folder may have moved
  for (const std::string& setting : settings) table.set(setting);
  for (const Option& option : table.all()) {
    const std::string was = before_table.at(option.key()).value();
    if (!option.is_fixed() || option.value() == was) continue;
    table.report(option.key(), fmt::format("{} cannot change on resume, and was {}; to change it, start a new run",
                                           option.key(), printable(was)));
  }
  if (!checkpoint) check_starting_point(config, table);
  finish(config, table);
  return config;
}

}  // namespace cognate::train
