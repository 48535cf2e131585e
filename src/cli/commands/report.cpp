#include "api/outputs.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command_line.h"
#include "formats/checkpoint.h"
#include "report/page.h"
#include "train/checkpoint/progress.h"
#include "train/checkpoint/run_folder.h"

namespace cognate::cli {
namespace {

struct ReportArguments {
  std::string run;
  std::string output;
};

/// A live run may delete a checkpoint while it is read.
tasks::Scores scores_at_start(const fs::path& run) try {
  const std::vector<fs::path> checkpoints = formats::list_checkpoints(run);
  return checkpoints.empty() ? tasks::Scores() : train::Progress::read(checkpoints.back()).first_validation;
} catch (const InputError&) {
  return {};
}

int write_report(const ReportArguments& arguments) {
  const fs::path run = arguments.run;
  train::RunFolder::check(run);
  const std::string output = arguments.output.empty() ? (run / "report.html").string() : arguments.output;
  if (output == "-") {
    fmt::print("{}", report::make_page(run, scores_at_start(run)));
    return 0;
  }
  data::FileUses uses;
  for (const char* name : {report::kConfigFile, report::kMetricsFile, report::kSamplesFile}) uses.read(run / name);
  uses.write(output, api::kReport);
  uses.check();
  write_file_atomically(output, report::make_page(run, scores_at_start(run)));
  fmt::print("{}\n", printable(output, 4096));
  return 0;
}

}  // namespace

void declare_report(CommandLine& line) {
  const auto [command, arguments] =
      line.add("report", write_report, "Write a run's curves, sample pairs and config as one HTML page");
  command->add_option("RUN_DIR", arguments->run, "The run folder; its run may still be going")->required();
  declare_output(*command, arguments->output, "The file to write, instead of RUN_DIR/report.html")->required(false);
}

}  // namespace cognate::cli
