#include <spdlog/spdlog.h>

#include "base/text.h"
#include "cli/commands.h"
#include "train/pretrain.h"

namespace cognate::cli {
namespace {

int conclude(const train::RunSummary& summary) {
  const auto& [finished, progress, last_validation] = summary.outcome;
  const std::string folder = printable(summary.folder.string(), 4096);
  if (!finished) {
    spdlog::info("stopped after step {}; continue with `cognate resume {}`", progress.step, folder);
    return 1;
  }
  if (summary.had_finished) {
    spdlog::info("{} has already finished, at step {}; to train further, add --set train.steps=N with a larger N",
                 folder, progress.step);
    return 0;
  }
  fmt::print("{}: {} steps, {} tokens in {:.1f} s\n", folder, progress.step, progress.tokens, progress.seconds);
  if (!progress.first_validation.empty()) {
    fmt::print("held-out retrieval before: {}\n", train::describe_scores(progress.first_validation));
  }
  if (!last_validation.empty()) fmt::print("held-out retrieval after:  {}\n", train::describe_scores(last_validation));
  return 0;
}

}  // namespace

int pretrain(const Arguments& arguments) { return conclude(train::pretrain(arguments.source, arguments.settings)); }

int resume(const Arguments& arguments) { return conclude(train::resume(arguments.source, arguments.settings)); }

int print_options(const Arguments& /*arguments*/) {
  fmt::print("{}", train::Config().table().to_markdown());
  return 0;
}

}  // namespace cognate::cli
