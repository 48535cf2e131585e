#include "cognate/export.h"

#include <spdlog/spdlog.h>

#include "api/arguments.h"
#include "api/outputs.h"
#include "formats/export/export_model.h"
#include "formats/load_model.h"
#include "formats/model_folder.h"
#include "infer/finite.h"
#include "nn/pooling.h"
#include "tasks/task_model.h"

namespace cognate {
namespace {

void set_exported_length(formats::StoredModel& stored, int64_t length) {
  api::check_max_length(length, stored);
  const models::Description before = stored.description();
  const tokenize::Roles& markers = before.tokenizer.roles();
  if (const int64_t count = std::ssize(markers.before) + std::ssize(markers.after); length <= count) {
    throw InputError("--max-length is {}, but the tokenizer adds {} markers to every text; raise it", length, count);
  }
  stored.inherited = before.inherited;
  stored.max_length = length;
}

void check_export(const fs::path& output, const ExportOptions& options) {
  if (output.empty()) throw InputError("the output's path is empty; give the folder or file to write");
  api::check_choice("--format", options.format, api::kExportFormats);
  api::check_choice("--precision", options.precision, api::kExportPrecisions);
  if (!options.pooling.empty()) api::check_choice("--pool", options.pooling, nn::pooling_names());
  api::check_optional("--max-length", options.max_length, api::kLengths);
}

void write_export(const ModelSource& source, const std::string& output, const ExportOptions& asked) {
  formats::StoredModel stored = api::open_model(source);
  data::FileUses uses = api::uses_of(source, stored);
  uses.write(output, api::kExport);
  uses.check();
  if (!asked.pooling.empty() && asked.pooling != stored.options.pooling) {
    Json options = formats::describe(stored.options);
    options.update({{"pooling", asked.pooling}, {"projection", 0}});
    stored.set_options(options, "--pool");
  }
  if (asked.max_length > 0) set_exported_length(stored, asked.max_length);
  // Only our own format has room for a head, and another pooling would not suit it.
  const bool whole = stored.task_problem.empty() && asked.pooling.empty() &&
                     (asked.format == "safetensors" || !stored.task.has_head());
  if (stored.task.pooling == "projection" && (asked.format == "huggingface" || asked.format == "gguf")) {
    spdlog::warn("fine-tuning changed only this model's projection head, which {} does not apply",
                 asked.format == "gguf" ? "llama.cpp" : "sentence-transformers");
  }
  if (!whole && stored.task.has_head()) spdlog::info("the head for {} is left out", stored.task.kind);
  const models::Model model = asked.format == "peft" ? formats::load_adapted_model(stored)
                              : whole                ? tasks::load_task_model(stored)
                                                     : formats::load_model(stored);
  infer::require_finite_output(model);
  formats::export_model(
      model, {asked.format, asked.precision == "fp16", stored.step.value_or(0), asked.precision == "int8"}, output);
  spdlog::info("exported the {} encoder as {} in {} to {}", source.encoder, asked.format, asked.precision,
               printable(output));
}

}  // namespace

void export_model(const ModelSource& model, const fs::path& output, const ExportOptions& options) {
  check_export(output, options);
  api::with_plain_errors([&] { write_export(model, output.string(), options); });
}

}  // namespace cognate
