#include "cli/training.h"

#include <c10/util/Logging.h>
#include <spdlog/spdlog.h>

#include <cstdlib>
#include <optional>

#include "base/error.h"
#include "base/files.h"
#include "base/process/console.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/printing/print_scores.h"
#include "cli/run_program.h"
#include "cli/stop_signal.h"
#include "distributed/launcher.h"
#include "distributed/placement.h"
#include "tasks/scoring/scores.h"

namespace cognate::cli {
namespace {

void print_held_out_scores(const RunResult& result) {
  const auto show = [&](std::string_view when, const Metrics& scores) {
    if (scores.empty()) return;
    fmt::print("held-out {} {:7} {}\n", result.task.empty() ? "retrieval" : "scores", when,
               tasks::describe_scores(scores));
  };
  show("before:", result.first_scores);
  show("after:", result.last_scores);
  if (result.best_step == 0) return;

  show("best:", result.best_scores);
  fmt::print("by {}, the best is step {}, in {}\n", result.main_score, result.best_step,
             printable(result.best_checkpoint.string(), 4096));
  warn_if_start_was_best(result);
}

/// "After" is the best step, or the last if none beat the start.
void print_gain(const RunResult& result) {
  const std::string best = printable(result.best_checkpoint.string(), 4096);
  const Metrics& after = result.best_step > 0 ? result.best_scores : result.last_scores;
  print_comparison(result.first_scores, after);
  if (result.best_step == 0) {
    fmt::print("tuning did not help: no step had a higher {}, so {} is the starting model\n", result.main_score, best);
    return;
  }
  fmt::print("tuning raised {} by {:.3f}; the best model, of step {}, is {}\n", result.main_score,
             after.at(result.main_score) - result.first_scores.at(result.main_score), result.best_step, best);
}

int conclude(const RunResult& result) {
  const std::string folder = printable(result.folder.string(), 4096);
  if (result.end == RunResult::End::kCancelled) {
    spdlog::info("stopped after step {}; continue with `cognate resume {}`", result.steps, folder);
    return kFailure;
  }
  if (result.had_ended) {
    spdlog::info("{} has already finished, at step {}; to train further, add --set {}=N with a larger N", folder,
                 result.steps, result.end == RunResult::End::kStoppedEarly ? "validation.patience" : "train.steps");
    return 0;
  }
  fmt::print("{}: {}, {} tokens in {:.1f} s\n", folder, counted(result.steps, "step"), result.tokens, result.seconds);
  (result.keeps_start && !result.first_scores.empty() ? print_gain : print_held_out_scores)(result);
  return 0;
}

/// All but rank 0 log only errors. c10d would log a backtrace for each connection that closes.
void quieten_rank(const distributed::Placement& placement) {
  if (placement.rank > 0) keep_console_for_errors(fmt::format("rank {}", placement.rank));
  if (placement.ranks == 1 || std::getenv("TORCH_CPP_LOG_LEVEL") != nullptr) return;
  setenv("TORCH_CPP_LOG_LEVEL", "FATAL", /*overwrite=*/0);
  c10::initLogging();
}

/// The main thread may be waiting for the lost rank, and would wait until its time-out.
[[noreturn]] void exit_for_lost_rank(const std::string& message) {
  show_status("");
  spdlog::error("{}", message);
  std::_Exit(kFailure);
}

}  // namespace

void TrainingArguments::declare_config(CLI::App& command) {
  command.add_option("CONFIG", path, "The YAML file")->required();
  declare_settings(command, settings);
}

void warn_if_start_was_best(const RunResult& result) {
  const Metrics& scores = result.best_step > 0 ? result.best_scores : result.last_scores;
  const auto first = result.first_scores.find(result.main_score);
  const auto best = scores.find(result.main_score);
  if (first != result.first_scores.end() && best != scores.end() && first->second > best->second) {
    spdlog::warn("the model's {} was higher before this run than at any of its steps; try a lower optimizer.lr",
                 first->first);
  }
}

RunConfig read_config(const std::string& file, const std::vector<std::string>& settings) {
  RunConfig config = RunConfig::from_file(file);
  config.settings = settings;
  return config;
}

int train_or_launch(const Training& training) {
  const distributed::Placement placement = distributed::read_placement();
  quieten_rank(placement);
  std::optional<Run> run = training.make_run();
  if (const int ranks = run->ranks_to_start(); ranks > 1) {
    const std::vector<std::string> command_line = training.prepare_ranks();
    run.reset();  // so that rank 0 can lock the run folder
    return distributed::launch(command_line, ranks);
  }

  std::optional<StopSignal> signals;  // until the first step there is nothing to save, so a signal ends the process
  run->on_start([&] { signals.emplace(*run, /*with_notice=*/placement.rank == 0); });
  run->on_lost_rank(exit_for_lost_rank);
  if (training.prepare_run) training.prepare_run(*run);
  return training.conclude(run->execute());
}

int train_or_launch(const std::function<Run()>& make_run, const TrainingArguments& arguments) {
  const auto prepare_ranks = [&] {
    if (!fs::is_other(arguments.path)) return arguments.command_line;
    throw InputError("{} is a pipe, but each rank reads the config; save it as a file", printable(arguments.path));
  };
  // Rank 0's status is the job's.
  const auto print = [](const RunResult& result) {
    return distributed::read_placement().rank == 0 ? conclude(result) : 0;
  };
  return train_or_launch({make_run, prepare_ranks, nullptr, print});
}

}  // namespace cognate::cli
