#include "cli/indexed_sources.h"

#include "cli/outputs.h"
#include "data/discover/languages.h"
#include "formats/load_model.h"
#include "hub/repository.h"
#include "tasks/task_model.h"

namespace cognate::cli {
namespace {

models::Model load_for_index(const formats::StoredModel& stored, const IndexArguments& arguments,
                             infer::IndexedText text) {
  const bool twin = tasks::has_text_encoder(stored.task) && text == infer::IndexedText::kWithDescription;
  models::Model model = twin ? tasks::load_task_model(stored) : formats::load_model(stored);
  infer::move_to_device(model, arguments.compute);
  return model;
}

/// Only a source file could be both read and standard output, so the folders are seldom walked for this.
void check_standard_output(const formats::StoredModel& stored, const IndexArguments& arguments) {
  data::FileUses uses = arguments.model.uses(stored);
  if (std::error_code closed; !data::source_kind(fs::read_symlink("/proc/self/fd/1", closed)).empty()) {
    for (const std::string& place : arguments.input.paths) {
      for (const data::CorpusFile& file : data::list_sources(place, arguments.input.include).files)
        uses.read(file.path);
    }
  }
  uses.write("", kMatches);
  uses.check();
}

}  // namespace

void IndexArguments::declare(CLI::App& command, const char* about_top) {
  model.declare(command);
  command.add_option("SOURCE_DIR", input.paths, "Folders or files of source code")->required();
  command.add_option("--top", top, about_top)->check(CLI::Range(1, INT32_MAX));
  command.add_option("--min-lines", min_lines, "Leave out shorter functions")->check(CLI::Range(1, INT32_MAX));
  command.add_option("--index", index, "Keep the indexes here, instead of in ~/.cache/cognate/indexes")
      ->type_name("DIR");
  command.add_flag("--json", json, "Print one JSON array");
  declare_pooling(command, pooling);
  declare_compute(command, compute);
  input.declare_included(command);
}

IndexedSources::IndexedSources(const formats::StoredModel& stored, const IndexArguments& arguments,
                               infer::IndexedText text)
    : model(load_for_index(stored, arguments, text)),
      embedder(model,
               infer::choose_pooling(model, arguments.pooling.empty() ? stored.task.pooling : arguments.pooling)) {
  check_standard_output(stored, arguments);
  const std::string place = hub::is_address(arguments.model.path)
                                ? arguments.model.path
                                : (fs::weakly_canonical(fs::absolute(arguments.model.path)) / "").string();
  const infer::Indexer indexer(
      embedder,
      fmt::format("{} {} {}{}{}", place, arguments.model.encoder, arguments.pooling,
                  arguments.compute.precision == "fp32" ? "" : " " + arguments.compute.precision,
                  arguments.compute.dimensions > 0 ? fmt::format(" {}", arguments.compute.dimensions) : ""),
      arguments.index, arguments.input.include, text);
  indexes = indexer.update(arguments.input.paths);
  functions = infer::list_functions(indexes, arguments.min_lines);
  if (!functions.empty()) return;
  throw InputError("{} holds no function{}", printable(arguments.input.paths.front()),
                   arguments.min_lines > 1 ? fmt::format(" of {} lines; lower --min-lines", arguments.min_lines)
                                           : "; give other code");
}

}  // namespace cognate::cli
