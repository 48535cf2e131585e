#include "cli/arguments.h"

#include "nn/pooling.h"
#include "tasks/spec.h"

namespace cognate::cli {

void ModelArguments::declare(CLI::App& command) {
  command
      .add_option("MODEL", path,
                  "A run folder, a checkpoint, an export, a .pth file of ContraCode or CodeGen, a Hugging Face folder "
                  "or hf:owner/name")
      ->required();
  command.add_option("--tokenizer", tokenizer, "For a model that carries none: a file, a folder or hf:owner/name")
      ->type_name("PATH");
  command.add_option("--encoder", encoder, "Which one: MoCo has a key encoder, and TraceBERT one for text")
      ->default_val("query")
      ->check(CLI::IsMember(api::kEncoders));
}

void ModelArguments::declare_types(CLI::App& command) {
  command.add_option("--types", types, "For ContraCode's type model: its target_wl, if that is not beside it")
      ->type_name("PATH");
}

void declare_paths(CLI::App& command, const char* name, std::vector<std::string>& paths) {
  command.add_option(name, paths, "Source folders or files, globs, files of rows or hf: data sets")->required();
}

void InputArguments::declare(CLI::App& command) {
  declare_paths(command, "INPUT", paths);
  declare_included(command, include);
}

void declare_included(CLI::App& command, Included& include) {
  command.add_flag("--include-ignored", include.ignored, "Also read source files that git ignores");
  command.add_flag("--include-vendored", include.vendored, "Also read folders such as node_modules");
  command.add_flag("--include-minified", include.minified, "Also read minified source files");
}

void declare_rows(CLI::App& command, std::vector<std::string>& columns, std::string& split) {
  command.add_option("--column", columns, "The rows' key for a role, as in text=query; may be repeated")
      ->type_name("ROLE=KEY")
      ->allow_extra_args(false);
  command.add_option("--split", split, "Of a folder in BEIR's layout or of an hf: data set")->type_name("NAME");
}

CLI::Option* declare_output(CLI::App& command, std::string& output, const char* help) {
  return command.add_option("-o,--output", output, help)->required()->type_name("PATH")->check(is_not_empty);
}

void declare_settings(CLI::App& command, std::vector<std::string>& settings) {
  command.add_option("--set", settings, "Overrides a config key, as in train.steps=100; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void declare_device(CLI::App& command, std::string& device) {
  command.add_option("--device", device, "auto is a GPU if there is one")
      ->default_val("auto")
      ->check(CLI::IsMember(api::kDevices));
}

void declare_compute(CLI::App& command, DeviceChoice& compute) {
  declare_device(command, compute.device);
  command
      .add_option("--precision", compute.precision,
                  "Of the encoder's products; int8 is fastest on a CPU, and 16 bits on a GPU")
      ->default_val("fp32")
      ->check(CLI::IsMember(api::kPrecisions));
  command
      .add_option("--dimensions", compute.dimensions,
                  "Keep only the first N of each vector, as Matryoshka training allows")
      ->check(within(api::kCounts));
}

void declare_pooling(CLI::App& command, std::string& pooling, const char* help) {
  std::vector<std::string> choices = nn::pooling_names();
  choices.emplace_back(models::kProjection);
  command.add_option("--pool", pooling, help)->check(CLI::IsMember(choices));
}

void TaskArguments::declare(CLI::App& command, const char* paths_name) {
  model.declare(command);
  declare_paths(command, paths_name, paths);
  declare_included(command, include);
  command.add_option("--task", task, "If left out, the one that the model was fine-tuned for")
      ->check(CLI::IsMember(tasks::spec_names(std::not_fn(&tasks::TaskSpec::leaves_plain_encoder))));
  declare_pooling(command, pooling, "For clones, search and trace: instead of the model's own pooling");
  command.add_option("--top", top, "For clones, search and trace: how many answers to write for each query")
      ->check(within(api::kCounts));
  command.add_option("--beam", beam, "Instead of the decoder's own beam; 1 is greedy")->check(within(api::kTries));
  command.add_option("--output-length", output_length, "Instead of the decoder's own limit on an output's tokens")
      ->check(within(api::kOutputLengths));
  command.add_option("--length-penalty", length_penalty, "Instead of the decoder's own; more gives longer outputs");
  command.add_option("--from", from, "For translate: the language of the input")->type_name("LANGUAGE");
  command.add_option("--to", to, "For translate: the language to write")->type_name("LANGUAGE");
  command.add_option("--max-length", max_length, "Instead of the model's own limit on an input's tokens")
      ->check(within(api::kLengths));
  command.add_option("--language", language, "Of rows that name none; if left out, it is guessed");
  command.add_flag("--skip-broken", skip_broken, "Leave out broken rows and files, which are otherwise an error");
  declare_rows(command, columns, split);
  model.declare_types(command);
  declare_compute(command, compute);
}

void declare_index(CLI::App& command, std::vector<std::string>& sources, IndexOptions& options) {
  command.add_option("SOURCE_DIR", sources, "Folders or files of source code")->required();
  command
      .add_option("--exclude", options.exclude, "Leave out these files or folders, as in 'tests/**'; may be repeated")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  command.add_option("--min-lines", options.min_lines, "Leave out shorter functions")->check(within(api::kCounts));
  command.add_option("--index", options.index, "Keep the indexes here, instead of in ~/.cache/cognate/indexes")
      ->type_name("DIR");
  declare_pooling(command, options.pooling);
  declare_compute(command, options.compute);
  declare_included(command, options.include);
}

}  // namespace cognate::cli
