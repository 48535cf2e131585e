#include <spdlog/spdlog.h>

#include "cli/arguments.h"
#include "cli/command_line.h"
#include "cli/outputs.h"
#include "formats/export/export_model.h"
#include "formats/load_model.h"
#include "formats/model_folder.h"
#include "infer/finite.h"
#include "nn/pooling.h"
#include "tasks/task_model.h"

namespace cognate::cli {
namespace {

struct ExportArguments {
  ModelArguments model;
  std::string output;
  std::string format;
  std::string precision;
  std::string pooling;
  int64_t max_length = 0;
};

void set_exported_length(formats::StoredModel& stored, int64_t length) {
  if (length > stored.options.input_rules().longest) {
    throw InputError("--max-length is {}, but the model has positions for {} tokens; lower it", length,
                     stored.options.input_rules().longest);
  }
  const models::Description before = stored.description();
  const tokenize::Roles& markers = before.tokenizer.roles();
  if (const int64_t count = std::ssize(markers.before) + std::ssize(markers.after); length <= count) {
    throw InputError("--max-length is {}, but the tokenizer adds {} markers to every text; raise it", length, count);
  }
  stored.inherited = before.inherited;
  stored.max_length = length;
}

int export_model(const ExportArguments& arguments) {
  formats::StoredModel stored = arguments.model.open();
  data::FileUses uses = arguments.model.uses(stored);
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
  if (stored.task.pooling == "projection" && (arguments.format == "huggingface" || arguments.format == "gguf")) {
    spdlog::warn("fine-tuning changed only this model's projection head, which {} does not apply",
                 arguments.format == "gguf" ? "llama.cpp" : "sentence-transformers");
  }
  if (!whole && stored.task.has_head()) spdlog::info("the head for {} is left out", stored.task.kind);
  const models::Model model = arguments.format == "peft" ? formats::load_adapted_model(stored)
                              : whole                    ? tasks::load_task_model(stored)
                                                         : formats::load_model(stored);
  infer::require_finite_output(model);
  formats::export_model(
      model, {arguments.format, arguments.precision == "fp16", stored.step.value_or(0), arguments.precision == "int8"},
      arguments.output);
  spdlog::info("exported the {} encoder as {} in {} to {}", arguments.model.encoder, arguments.format,
               arguments.precision, printable(arguments.output));
  return 0;
}

}  // namespace

void declare_export(CommandLine& line) {
  const auto [command, arguments] =
      line.add("export", export_model, "Write a model's encoder and tokenizer for use elsewhere");
  arguments->model.declare(*command);
  command->add_option("--format", arguments->format, "The format")
      ->default_val("safetensors")
      ->check(CLI::IsMember({"safetensors", "pytorch", "huggingface", "onnx", "gguf", "peft"}));
  arguments->model.declare_types(*command);
  command->add_option("--precision", arguments->precision, "Of the weights; int8 is for onnx and gguf")
      ->default_val("fp32")
      ->check(CLI::IsMember({"fp32", "fp16", "int8"}));
  command
      ->add_option("--pool", arguments->pooling,
                   "Instead of the model's own pooling; the projection head is then left out")
      ->check(CLI::IsMember(nn::pooling_names()));
  command->add_option("--max-length", arguments->max_length, "Instead of the model's own limit on an input's tokens")
      ->check(CLI::Range(3, 65536));
  declare_output(*command, arguments->output,
                 "The folder to write; or for pytorch, onnx and gguf, one .pth, .pt, .onnx or .gguf file");
}

}  // namespace cognate::cli
