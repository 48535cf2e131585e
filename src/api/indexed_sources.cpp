#include "api/indexed_sources.h"

#include "api/outputs.h"
#include "data/discover/languages.h"
#include "formats/load_model.h"
#include "hub/repository.h"
#include "infer/embed.h"
#include "tasks/task_model.h"

namespace cognate::api {
namespace {

models::Model load_for_index(const formats::StoredModel& stored, const IndexOptions& options, infer::IndexedText text) {
  check_compute(options.compute);
  check_number("--min-lines", options.min_lines, kCounts);
  const bool twin = tasks::has_text_encoder(stored.task) && text == infer::IndexedText::kWithDescription;
  models::Model model = twin ? tasks::load_task_model(stored) : formats::load_model(stored);
  infer::move_to_device(model, options.compute);
  return model;
}

std::string name_for_index(const ModelSource& source, const IndexOptions& options) {
  const std::string place =
      hub::is_address(source.path) ? source.path : (fs::weakly_canonical(fs::absolute(source.path)) / "").string();
  return fmt::format("{} {} {}{}{}", place, source.encoder, options.pooling,
                     options.compute.precision == "fp32" ? "" : " " + options.compute.precision,
                     options.compute.dimensions > 0 ? fmt::format(" {}", options.compute.dimensions) : "");
}

/// Only a source file could be both read and standard output, so the folders are seldom walked for this.
void check_files(data::FileUses& uses, const std::vector<std::string>& folders, Included include) {
  std::error_code closed;
  const bool prints_to_source = !data::source_kind(fs::read_symlink("/proc/self/fd/1", closed)).empty();
  for (const std::string& place : folders) {
    uses.read(place);
    if (!prints_to_source) continue;
    for (const data::CorpusFile& file : data::list_sources(place, include).files) uses.read(file.path);
  }
  uses.write("", kMatches);
  uses.check();
}

}  // namespace

IndexedSources::IndexedSources(const ModelSource& source, const formats::StoredModel& stored,
                               const std::vector<std::string>& folders, const IndexOptions& options,
                               infer::IndexedText text, data::FileUses uses)
    : model(load_for_index(stored, options, text)),
      embedder(model, infer::choose_pooling(model, options.pooling.empty() ? stored.task.pooling : options.pooling)),
      indexer(embedder, name_for_index(source, options), options.index, options.include, text) {
  if (folders.empty()) throw InputError("there are no sources; give a folder or a file of code");
  uses = uses_of(source, stored, std::move(uses));
  check_files(uses, folders, options.include);
  data::Exclusions excluded(options.exclude);
  indexes = indexer.update(folders, excluded);
  excluded.warn_of_idle();
  functions = infer::list_functions(indexes, options.min_lines);
  if (!functions.empty()) return;
  throw InputError("{} holds no function{}", printable(folders.front()),
                   options.min_lines > 1      ? fmt::format(" of {} lines; lower --min-lines", options.min_lines)
                   : !options.exclude.empty() ? " that is not excluded; narrow --exclude"
                                              : "; give other code");
}

}  // namespace cognate::api
