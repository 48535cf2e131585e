#include "cli/training.h"

#include <spdlog/spdlog.h>

#include "base/error.h"
#include "base/process/console.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "distributed/launcher.h"
#include "train/hardware.h"

namespace cognate::cli {
namespace {

int conclude(const train::RunSummary& summary, const train::Config& config) {
  const auto& [finished, progress, last_validation] = summary.outcome;
  const std::string folder = printable(config.run.dir, 4096);
  if (!finished) {
    spdlog::info("stopped after step {}; continue with `cognate resume {}`", progress.step, folder);
    return 1;
  }
  if (summary.had_finished) {
    spdlog::info("{} has already finished, at step {}; to train further, add --set {}=N with a larger N", folder,
                 progress.step, train::is_out_of_patience(config, progress) ? "validation.patience" : "train.steps");
    return 0;
  }
  fmt::print("{}: {}, {} tokens in {:.1f} s\n", folder, counted(progress.step, "step"), progress.tokens,
             progress.seconds);
  const auto show = [&](std::string_view when, const tasks::Scores& scores) {
    if (scores.empty()) return;
    fmt::print("held-out {} {:7} {}\n", config.task_kind().empty() ? "retrieval" : "scores", when,
               tasks::describe_scores(scores));
  };
  show("before:", progress.first_validation);
  show("after:", last_validation);
  if (config.task_kind().empty() || progress.best_step == 0) return 0;
  show("best:", progress.best_validation);
  const std::string watched(config.task_spec()->main_score);
  fmt::print("by {}, the best is step {}, in {}\n", watched, progress.best_step,
             train::RunFolder::best_link(folder).string());
  const auto first = progress.first_validation.find(watched);
  if (first != progress.first_validation.end() && first->second > progress.best_score) {
    spdlog::warn("the model's {} was higher before this run than at any of its steps; try a lower optimizer.lr",
                 first->first);
  }
  return 0;
}

}  // namespace

void TrainingArguments::declare_config(CLI::App& command) {
  command.add_option("CONFIG", path, "The YAML file")->required();
  declare_settings(command, settings);
}

distributed::Placement take_place() {
  distributed::Placement placement = distributed::read_placement();
  if (placement.rank > 0) keep_console_for_errors(fmt::format("rank {}", placement.rank));
  return placement;
}

int train_or_launch(train::Request request, const TrainingArguments& arguments) {
  if (const int ranks = request.placement.ranks > 1 ? 1 : train::count_ranks(request.config); ranks > 1) {
    if (fs::is_other(arguments.path)) {
      throw InputError("{} is a pipe, but each rank reads the config; save it as a file", printable(arguments.path));
    }
    request.folder.reset();  // for rank 0 to take
    return distributed::launch(arguments.command_line, ranks);
  }
  const train::RunSummary summary = train::execute_run(request);
  // Rank 0's status is the job's.
  return request.placement.rank == 0 ? conclude(summary, request.config) : 0;
}

}  // namespace cognate::cli
