#include <spdlog/spdlog.h>

#include "base/console.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/yaml.h"
#include "cli/commands.h"
#include "cli/outputs.h"
#include "distributed/launcher.h"
#include "formats/checkpoint.h"
#include "report/page.h"
#include "train/forecast.h"
#include "train/hardware.h"
#include "train/read_config.h"
#include "train/run.h"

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
  const std::string watched(tasks::task_kind(config.task_kind()).main_score);
  fmt::print("by {}, the best is step {}, in {}\n", watched, progress.best_step,
             train::RunFolder::best_link(folder).string());
  const auto first = progress.first_validation.find(watched);
  if (first != progress.first_validation.end() && first->second > progress.best_score) {
    spdlog::warn("the model's {} was higher before this run than at any of its steps; try a lower optimizer.lr",
                 first->first);
  }
  return 0;
}

/// A live run may delete a checkpoint while it is read.
tasks::Scores scores_at_start(const fs::path& run) try {
  const std::vector<fs::path> checkpoints = formats::list_checkpoints(run);
  return checkpoints.empty() ? tasks::Scores() : train::Progress::read(checkpoints.back()).first_validation;
} catch (const InputError&) {
  return {};
}

distributed::Placement take_place() {
  distributed::Placement placement = distributed::read_placement();
  if (placement.rank > 0) keep_console_for_errors(fmt::format("rank {}", placement.rank));
  return placement;
}

int train_or_launch(train::Request request, const Arguments& arguments) {
  if (const int ranks = request.placement.ranks > 1 ? 1 : train::count_ranks(request.config); ranks > 1) {
    if (fs::is_other(arguments.source)) {
      throw InputError("{} is a pipe, but each rank reads the config; save it as a file", printable(arguments.source));
    }
    request.folder.reset();  // for rank 0 to take
    return distributed::launch(arguments.command_line, ranks);
  }
  const train::RunSummary summary = train::carry_out(request);
  // Rank 0's status is the job's.
  return request.placement.rank == 0 ? conclude(summary, request.config) : 0;
}

}  // namespace

int pretrain(const Arguments& arguments) {
  return train_or_launch(
      train::request_new_run(arguments.source, arguments.settings, train::Command::kPretrain, take_place()), arguments);
}

int finetune(const Arguments& arguments) {
  return train_or_launch(
      train::request_new_run(arguments.source, arguments.settings, train::Command::kFinetune, take_place()), arguments);
}

int resume(const Arguments& arguments) {
  const bool is_file = fs::is_regular_file(arguments.source);
  if (is_file && arguments.config.empty()) {
    throw InputError("{} is a file, so the run needs a config; add --config CONFIG", printable(arguments.source));
  }
  if (!arguments.config.empty()) {
    if (fs::is_directory(arguments.source)) throw InputError("a run folder has its own config; leave out --config");
    std::vector<std::string> settings = arguments.settings;
    settings.push_back("resume_from=" + yaml_string(arguments.source));
    return train_or_launch(train::request_new_run(arguments.config, settings, train::Command::kPretrain, take_place()),
                           arguments);
  }
  return train_or_launch(train::request_resume(arguments.source, arguments.settings, take_place()), arguments);
}

int plan(const Arguments& arguments) {
  const formats::Json facts = train::forecast(train::read_new_config(arguments.source, arguments.settings));
  if (arguments.json) {
    fmt::print("{}", formats::to_text(facts));
    return 0;
  }
  for (const auto& [key, value] : facts.items()) {
    const bool is_size = key.ends_with("_bytes");
    std::string label = is_size ? key.substr(0, key.rfind('_')) : key;
    std::ranges::replace(label, '_', ' ');
    fmt::print("{:20} {}\n", label,
               is_size                   ? describe_bytes(value.get<int64_t>())
               : value.is_string()       ? value.get<std::string>()
               : value.is_number_float() ? fmt::format("{:.2f}", value.get<double>())
                                         : value.dump());
  }
  return 0;
}

int write_report(const Arguments& arguments) {
  const fs::path run = arguments.source;
  train::RunFolder::check(run);
  const std::string output = arguments.output.empty() ? (run / "report.html").string() : arguments.output;
  if (output == "-") {
    fmt::print("{}", report::make_page(run, scores_at_start(run)));
    return 0;
  }
  data::FileUses uses;
  for (const char* name : {report::kConfigFile, report::kMetricsFile, report::kSamplesFile}) uses.read(run / name);
  uses.write(output, kReport);
  uses.check();
  write_file_atomically(output, report::make_page(run, scores_at_start(run)));
  fmt::print("{}\n", printable(output, 4096));
  return 0;
}

int print_options(const Arguments& /*arguments*/) {
  fmt::print("{}", train::Config().table().to_markdown());
  return 0;
}

}  // namespace cognate::cli
