#include <spdlog/spdlog.h>

#include "cli/commands.h"
#include "cli/outputs.h"
#include "formats/export_model.h"
#include "formats/load_model.h"
#include "formats/model_folder.h"
#include "infer/finite.h"
#include "models/kinds.h"

namespace cognate::cli {
namespace {

void set_exported_length(formats::StoredModel& stored, int64_t length) {
  if (length > stored.options.longest_input()) {
    throw InputError("--max-length is {}, but the model has positions for {} tokens; lower it", length,
                     stored.options.longest_input());
  }
  const models::Description before = stored.description();
  const tokenize::Roles& markers = before.tokenizer.roles();
  if (const int64_t count = std::ssize(markers.before) + std::ssize(markers.after); length <= count) {
    throw InputError("--max-length is {}, but the tokenizer adds {} markers to every text; raise it", length, count);
  }
  stored.inherited = before.inherited;
  stored.max_length = length;
}

}  // namespace

int export_model(const Arguments& arguments) {
  formats::StoredModel stored = formats::open_model(
      arguments.source, {.tokenizer = arguments.tokenizer, .encoder = arguments.encoder, .types = arguments.types});
  data::FileUses uses = uses_of_model(arguments, stored);
  uses.write(arguments.output, kExport);
  uses.check();
  if (!arguments.pooling.empty() && arguments.pooling != stored.options.pooling) {
    Json options = formats::describe(stored.options);
    options.update({{"pooling", arguments.pooling}, {"projection", 0}});
    stored.set_options(options, "--pool");
  }
  if (arguments.max_length > 0) set_exported_length(stored, arguments.max_length);
  // Only our own format has room for a head, and another pooling would not suit it.
  const bool whole = stored.task_problem.empty() && arguments.pooling.empty() &&
                     (arguments.format == "safetensors" || !stored.task.has_head());
  if (stored.task.pooling == "projection" && arguments.format == "huggingface") {
    spdlog::warn("fine-tuning changed only this model's projection head, which sentence-transformers does not apply");
  }
  if (!whole && stored.task.has_head()) spdlog::info("the head for {} is left out", stored.task.kind);
  const models::Model model = whole ? formats::load_task_model(stored) : formats::load_model(stored);
  infer::require_finite_output(model);
  formats::export_model(model, {arguments.format, arguments.precision == "fp16", stored.step.value_or(0)},
                        arguments.output);
  spdlog::info("exported the {} encoder as {} in {} to {}", arguments.encoder, arguments.format, arguments.precision,
               printable(arguments.output));
  return 0;
}

int inspect(const Arguments& arguments) {
  const formats::StoredModel stored = formats::open_model(arguments.source, {arguments.tokenizer, arguments.encoder});
  const auto encoder = models::encoder_kind(stored.options.kind).make(stored.options, stored.vocab_size());
  formats::WeightReader reader(stored);
  reader.read(models::Model::kMainModule, *encoder);
  if (stored.tokenizer && stored.task.has_head() && stored.task_problem.empty()) {
    models::Description description = stored.description();
    description.task = stored.task;
    const models::Model whole(std::move(description));
    for (const auto& [name, module] : whole.modules()) {
      if (name != models::Model::kMainModule) reader.read(name, *module);
    }
  }
  if (!stored.tokenizer) spdlog::warn("{}", stored.tokenizer_problem);

  Json facts{{"path", stored.path}, {"type", stored.type}};
  if (stored.step) facts["step"] = *stored.step;
  if (stored.is_ours()) facts["format_version"] = formats::kModelVersion;
  if (!stored.task.kind.empty()) facts["task"] = stored.task.kind;
  facts.update(formats::describe(stored.options));
  facts.update({{"parameters", encoder->parameter_count()},
                {"embedding_width", encoder->output_width(stored.options.pooling)},
                {"max_length", stored.max_length},
                {"vocab_size", stored.vocab_size()},
                {"tokenizer", stored.tokenizer ? Json(stored.tokenizer->kind()) : Json()},
                {"normalization", stored.tokenizer ? Json(stored.tokenizer->normalization()) : Json()},
                {"tensors_loaded", reader.report().tensors},
                {"left_out", reader.report().left_out}});
  if (arguments.json) {
    fmt::print("{}", formats::to_text(facts));
    return 0;
  }
  for (const auto& [name, value] : facts.items()) {
    fmt::print("{:16} {}\n", name, value.is_string() ? printable(value.get<std::string>(), 4096) : value.dump());
  }
  return 0;
}

}  // namespace cognate::cli
