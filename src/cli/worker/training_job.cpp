#include <spdlog/spdlog.h>

#include "base/scratch_folder.h"
#include "cli/training.h"
#include "cli/worker/channel.h"
#include "cli/worker/jobs.h"
#include "train/config/read_config.h"

namespace cognate::cli {
namespace {

RunConfig config_of(const Request& request) {
  RunConfig config = request.has("file") ? RunConfig::from_file(request.get("file")) : RunConfig{request.get("yaml")};
  request.read("settings", config.settings);
  return config;
}

template <typename Check>
auto as_config(const Check& check) try {
  return check();
} catch (const InputError& error) {
  throw ConfigError(error.what());
}

Run make_run(const Request& request) {
  const std::string verb = request.get("verb");
  if (verb == "resume") return Run::resume(request.get("folder"), request.get<std::vector<std::string>>("settings"));
  return verb == "pretrain" ? Run::pretrain(config_of(request)) : Run::finetune(config_of(request));
}

/// Python answers each step with whether to go on.
void report_steps(Run& run) {
  run.on_step([&run](const Metrics& metrics) {
    if (!channel::send({{"step", metrics}}) || channel::receive() != Json(true)) run.cancel();
  });
}

Json describe_result(const RunResult& result) {
  const char* end = result.end == RunResult::End::kFinished       ? "finished"
                    : result.end == RunResult::End::kStoppedEarly ? "stopped_early"
                                                                  : "cancelled";
  return {{"end", end},
          {"steps", result.steps},
          {"tokens", result.tokens},
          {"seconds", result.seconds},
          {"first_scores", result.first_scores},
          {"last_scores", result.last_scores},
          {"best_scores", result.best_scores},
          {"best_step", result.best_step},
          {"has_best", !result.best_checkpoint.empty()}};
}

void send_result(const RunResult& result) {
  if (result.had_ended) spdlog::warn("the run had already finished, at step {}, so nothing was trained", result.steps);
  warn_if_start_was_best(result);
  channel::send({{"result", describe_result(result)}});
}

}  // namespace

std::string folder_of_run(const Request& request) {
  return as_config([&] { return train::read_run_dir(config_of(request)); });
}

int train_for_python(const Request& request, bool speaks) {
  std::optional<ScratchFolder> scratch;
  const auto prepare_ranks = [&] {
    const fs::path file = scratch.emplace().path() / "request";
    std::string bytes;
    Json::to_cbor(request.message(), bytes);
    write_new_file(file, bytes);
    return std::vector<std::string>{"worker", file.string()};
  };
  return train_or_launch({.make_run = [&] { return as_config([&] { return make_run(request); }); },
                          .prepare_ranks = prepare_ranks,
                          .prepare_run =
                              [&](Run& run) {
                                if (speaks && request.get<bool>("reports_steps")) report_steps(run);
                              },
                          .conclude =
                              [&](const RunResult& result) {
                                if (speaks) send_result(result);
                                return 0;
                              }});
}

}  // namespace cognate::cli
