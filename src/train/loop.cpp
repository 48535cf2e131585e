#include "train/loop.h"

#include <spdlog/stopwatch.h>

#include <ranges>

#include "train/validator.h"

namespace cognate::train {
namespace {

data::Batch next_batch(data::Loader& loader, std::span<Hook* const> hooks, const Progress& progress) {
  try {
    return loader.next();
  } catch (const InputError&) {
    for (Hook* hook : hooks) hook->on_data_error(progress);
    throw;
  }
}

}  // namespace

Outcome run_loop(const Config& config, data::Loader& loader, Updater& updater, std::span<Hook* const> hooks,
                 Progress progress, int64_t total_steps) {
  const auto has_finished = [&] { return progress.step >= total_steps || is_out_of_patience(config, progress); };
  for (Hook* hook : hooks) hook->before_run(progress);

  StepReport report;
  while (!has_finished() && !report.stop_asked) {
    for (Hook* hook : hooks) hook->before_step(progress);

    const spdlog::stopwatch watch;
    const data::Batch batch = next_batch(loader, hooks, progress);
    report = updater.step(batch, /*data_seconds=*/watch.elapsed().count(), progress);
    progress.seconds += watch.elapsed().count();

    for (Hook* hook : hooks) hook->after_step(batch, report, progress);
  }

  for (Hook* hook : std::views::reverse(hooks)) hook->after_run(report, progress);
  return {has_finished(), progress, report.validation};
}

}  // namespace cognate::train
