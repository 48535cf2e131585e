#include "cognate/export.h"
#include "cli/arguments.h"
#include "cli/command_line.h"
#include "nn/pooling.h"

namespace cognate::cli {
namespace {

struct ExportArguments : ExportOptions {
  ModelArguments model;
  std::string output;
};

int export_model(const ExportArguments& arguments) {
  cognate::export_model(arguments.model, arguments.output, arguments);
  return 0;
}

}  // namespace

void declare_export(CommandLine& line) {
  const auto [command, arguments] =
      line.add("export", export_model, "Write a model's encoder and tokenizer for use elsewhere");
  arguments->model.declare(*command);
  command->add_option("--format", arguments->format, "The format")
      ->default_val("safetensors")
      ->check(CLI::IsMember(api::kExportFormats));
  arguments->model.declare_types(*command);
  command->add_option("--precision", arguments->precision, "Of the weights; int8 is for onnx and gguf")
      ->default_val("fp32")
      ->check(CLI::IsMember(api::kExportPrecisions));
  command
      ->add_option("--pool", arguments->pooling,
                   "Instead of the model's own pooling; the projection head is then left out")
      ->check(CLI::IsMember(nn::pooling_names()));
  command->add_option("--max-length", arguments->max_length, "Instead of the model's own limit on an input's tokens")
      ->check(within(api::kLengths));
  declare_output(*command, arguments->output,
                 "The folder to write; or for pytorch, onnx and gguf, one .pth, .pt, .onnx or .gguf file");
}

}  // namespace cognate::cli
