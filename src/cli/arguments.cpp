#include "cli/arguments.h"

#include <set>

#include "data/readers/columns.h"
#include "nn/pooling.h"
#include "tasks/task_model.h"

namespace cognate::cli {

void ModelArguments::declare(CLI::App& command) {
  command
      .add_option(
          "MODEL", path,
          "A run folder, a checkpoint, an export, a ContraCode .pth file, a Hugging Face folder or hf:owner/name")
      ->required();
  command.add_option("--tokenizer", tokenizer, "For a model that carries none: a file, a folder or hf:owner/name")
      ->type_name("PATH");
  command.add_option("--encoder", encoder, "Which one: MoCo has a key encoder, and TraceBERT one for text")
      ->default_val("query")
      ->check(CLI::IsMember({"query", "key", "text"}));
}

void ModelArguments::declare_types(CLI::App& command) {
  command.add_option("--types", types, "For ContraCode's type model: its target_wl, if that is not beside it")
      ->type_name("PATH");
}

formats::StoredModel ModelArguments::open() const {
  return tasks::open_model(path, {.tokenizer = tokenizer, .encoder = encoder, .types = types});
}

data::FileUses ModelArguments::uses(const formats::StoredModel& stored) const {
  std::set<fs::path> paths{path, stored.path};
  for (const auto& entry : stored.contents.tensors) paths.insert(entry.second.file->path());
  data::FileUses all;
  for (const fs::path& one : paths) all.read(one, "the model");
  all.read(tokenizer, "the tokenizer");
  all.read(types, "the list of types");
  return all;
}

void InputArguments::declare(CLI::App& command, const char* name) {
  command.add_option(name, paths, "Source folders or files, globs, files of rows or hf: data sets")->required();
  declare_included(command);
}

void InputArguments::declare_included(CLI::App& command) {
  command.add_flag("--include-ignored", include.ignored, "Also read source files that git ignores");
  command.add_flag("--include-vendored", include.vendored, "Also read folders such as node_modules");
  command.add_flag("--include-minified", include.minified, "Also read minified source files");
}

void InputArguments::declare_rows(CLI::App& command) {
  command.add_option("--column", columns, "The rows' key for a role, as in text=query; may be repeated")
      ->type_name("ROLE=KEY")
      ->allow_extra_args(false);
  command.add_option("--split", split, "Of a folder in BEIR's layout or of an hf: data set")->type_name("NAME");
}

data::CorpusReader InputArguments::open(data::ReadOptions options) const {
  std::vector<std::string> roles;
  for (const data::Role& role : data::kRoles) {
    if (data::takes_role(options.task_format, role.name)) roles.emplace_back(role.name);
  }
  for (const std::string& column : columns) {
    const std::string role = column.substr(0, column.find('='));
    if (std::ranges::count(roles, role) == 0 || column.size() <= role.size() + 1) {
      throw InputError(
          "--column is {}; {}", printable(column),
          roles.empty() ? "this task takes none" : "write ROLE=KEY, with the role " + list_alternatives(roles));
    }
    options.column_names[role].push_back(column.substr(role.size() + 1));
  }
  options.include = include;
  options.split = split.empty() ? data::Split::for_use(is_for_training ? data::Use::kTraining : options.task_format.use)
                                : data::Split{{split}, true};
  return {paths, std::move(options)};
}

CLI::Option* declare_output(CLI::App& command, std::string& output, const char* help) {
  return command.add_option("-o,--output", output, help)
      ->required()
      ->type_name("PATH")
      ->check([](const std::string& path) { return path.empty() ? "the path is empty" : ""; });
}

void declare_settings(CLI::App& command, std::vector<std::string>& settings) {
  command.add_option("--set", settings, "Overrides a config key, as in train.steps=100; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void declare_device(CLI::App& command, std::string& device) {
  command.add_option("--device", device, "auto is a GPU if there is one")
      ->default_val("auto")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}));
}

void declare_compute(CLI::App& command, infer::DeviceChoice& compute) {
  declare_device(command, compute.device);
  command
      .add_option("--precision", compute.precision,
                  "Of the encoder's products; int8 is fastest on a CPU, and 16 bits on a GPU")
      ->default_val("fp32")
      ->check(CLI::IsMember({"fp32", "fp16", "bf16", "int8"}));
  command
      .add_option("--dimensions", compute.dimensions,
                  "Keep only the first N of each vector, as Matryoshka training allows")
      ->check(CLI::Range(1, INT32_MAX));
}

void declare_pooling(CLI::App& command, std::string& pooling, const char* help) {
  std::vector<std::string> choices = nn::pooling_names();
  choices.emplace_back(models::kProjection);
  command.add_option("--pool", pooling, help)->check(CLI::IsMember(choices));
}

}  // namespace cognate::cli
