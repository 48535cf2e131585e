#include "train/loop.h"

#include <spdlog/stopwatch.h>

#include <ranges>

#include "train/validator.h"

namespace cognate::train {
namespace {

/// Tells the hooks if the corpus fails.
template <typename Read>
auto read_corpus(std::span<Hook* const> hooks, const Progress& progress, const Read& read) {
  try {
    return read();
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
    const spdlog::stopwatch watch;
    for (Hook* hook : hooks) read_corpus(hooks, progress, [&] { hook->before_step(progress); });

    const spdlog::stopwatch waiting;
    const data::Batch batch = read_corpus(hooks, progress, [&] { return loader.next(); });
    double in_hooks = 0;  // which counts as time between steps
    report = updater.step(batch, /*data_seconds=*/waiting.elapsed().count(), progress, [&] {
      const spdlog::stopwatch held;
      for (Hook* hook : hooks) hook->before_update();
      in_hooks = held.elapsed().count();
    });
    progress.seconds += watch.elapsed().count() - in_hooks;
    for (Hook* hook : hooks) hook->after_step(batch, report, progress);
  }

  for (Hook* hook : std::views::reverse(hooks)) hook->after_run(report, progress);
  return {has_finished(), progress, report.validation};
}

}  // namespace cognate::train
