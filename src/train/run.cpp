#include "train/run.h"

#include <ATen/Parallel.h>
#include <spdlog/spdlog.h>

#include "formats/checkpoint.h"
#include "train/checkpoint/checkpointer.h"
#include "train/checkpoint/contracode_state.h"
#include "train/config/length_defaults.h"
#include "train/config/read_config.h"
#include "train/data_workers.h"
#include "train/logging/notices.h"
#include "train/logging/profiler.h"
#include "train/memory/memory_setup.h"
#include "train/memory/reading_limit.h"
#include "train/miner.h"
#include "train/process_settings.h"
#include "train/shared_corpus.h"
#include "train/step/overflow_watch.h"
#include "train/validator.h"

namespace cognate::train {
namespace {

/// Until the first step is done, the corpus is copied only as far as it is needed, which leaves the cores to that step.
class ReadAhead final : public Hook {
 public:
  explicit ReadAhead(const data::RecordStore& store) : store_(store) {}

  void after_step(const data::Batch& /*batch*/, StepReport& /*report*/, Progress& /*progress*/) override {
    store_.set_lazy(false);
  }

 private:
  const data::RecordStore& store_;
};

/// Puts the loader and the hooks around the loop.
Outcome train_steps(Job& job, Updater& updater, const Planner& planner, const distributed::Group& group,
                    RunFolder* folder, const Progress& start, const Length& length, const Controls& controls) {
  const Config& config = job.config;
  const at::Device device = job.model.compute().device;
  const int64_t processors = share_of_processors(group);
  const DataWorkers workers =
      size_data_workers(config, device, processors, job.batching.examples_per_step() / group.size());
  data::Loader loader(job.batching, job.prepare(),
                      {.seed = static_cast<uint64_t>(config.run.seed),
                       .start = start.cursor,
                       .end = length.positions,
                       .workers = workers.threads,
                       .rank = group.rank(),
                       .ranks = group.size(),
                       .quadratic_work = job.model.encoder().quadratic_work(),
                       .ahead = workers.ahead});
  if (controls.on_start) controls.on_start();

  Miner miner(job, loader, group, length.positions);
  Validator validator(job, group);
  OverflowWatch overflows;
  if (folder == nullptr) {
    const std::array<Hook*, 4> hooks{&miner, &validator, &overflows, &controls.hook};
    return run_loop(config, loader, updater, hooks, start, length.steps);
  }

  // Only rank 0 writes.
  Notices notices(job, length.steps, planner.budget());
  Reporter reporter(folder->path(), start, length.steps, config.log.every,
                    Diagnosis(config, job.model.compute(), processors, workers.threads),
                    job.model.description().tokenizer);
  Checkpointer checkpointer(job, updater.optimizer(), planner, *folder, reporter, start);
  Profiler profiler(RunFolder::profile_file(config.run.dir), config.log.profile, device);
  ReadAhead read_ahead(job.order.store());
  const std::array<Hook*, 9> hooks{&read_ahead,   &notices,   &miner,         &validator, &reporter,
                                   &checkpointer, &overflows, &controls.hook, &profiler};
  return run_loop(config, loader, updater, hooks, start, length.steps);
}

void fill_for_start(Job& job, const Optimizer& optimizer, const std::optional<fs::path>& checkpoint,
                    const distributed::Group& group) {
  if (checkpoint) {
    restore_checkpoint(*checkpoint, job, optimizer);
  } else if (!job.config.resume_from.empty()) {
    ContraCodeState(*job.config.initial).fill(job.model, training_state(job, optimizer));
  } else {
    job.initialize(group);
  }
}

RunSummary train_rank(Request& request, const Hardware& hardware, const distributed::Group& group,
                      const Controls& controls) {
  auto& [config, placement, checkpoint, folder] = request;
  Progress start;
  if (checkpoint) start = Progress::read(*checkpoint);
  if (!checkpoint && !config.resume_from.empty()) start.step = *config.initial->step;
  if (config.train.loss_scale) start.scaler.ask_for(*config.train.loss_scale);
  compare_configs(config, start, group);
  const auto had_finished = [&] { return RunSummary{{true, start, {}}, true}; };
  if (config.train.steps && *config.train.steps <= start.step) return had_finished();
  if (is_out_of_patience(config, start)) return had_finished();

  config.data.memory_room = reading_memory_limit(config, hardware, group.local_size());
  const auto store =
      open_shared_corpus(config.data, folder ? std::optional(folder->cache_folder()) : std::nullopt, group);
  store->set_lazy(hardware.device.is_cpu() && group.size() == 1);  // until ReadAhead ends that
  fit_task_to_run(config, *store);
  Job job(config, checkpoint, *store, group);
  compare_inputs(job, group);
  job.check();
  if (job.order.mark(start.cursor.position) != start.mark) {
    throw InputError(
        "data.train no longer holds the examples that {} was trained on; put the corpus back, or start a "
        "new run on the new one with `init: {}`",
        printable(checkpoint->string()), printable(config.run.dir));
  }
  const Length length = job.length(start);
  if (length.steps <= start.step) return had_finished();

  choose_warm_up(config, length.steps);
  const Planner planner = set_up_memory(job, hardware, group, start);
  Updater updater(job, planner, group, length.steps, controls.stop_asked);
  fill_for_start(job, updater.optimizer(), checkpoint, group);
  if (folder) folder->write_config(config.to_yaml());
  announce_run(job, hardware, group.size(), start, length.steps);
  const Outcome outcome =
      train_steps(job, updater, planner, group, folder ? &*folder : nullptr, start, length, controls);
  summarize_run(job, outcome.progress);
  group.barrier();  // until here, another rank's workers may be waiting for this one's copy of the corpus
  return {outcome};
}

}  // namespace

Request request_resume(const fs::path& run, const std::vector<std::string>& settings,
                       const distributed::Placement& placement) {
  RunFolder::check(run);
  auto folder = placement.rank == 0 ? std::optional(RunFolder::open(run)) : std::nullopt;
  const std::optional<fs::path> checkpoint = formats::newest_checkpoint(run);
  return {read_resumed_config(run, checkpoint, settings), placement, checkpoint, std::move(folder)};
}

RunSummary execute_run(Request& request, const Controls& controls) {
  auto& [config, placement, checkpoint, folder] = request;
  if (folder) {
    spdlog::info("resuming from {}",
                 checkpoint ? printable(checkpoint->string()) : "the start: there is no checkpoint yet");
  }
  if (config.run.ranks > 1 && config.run.ranks != placement.ranks) {
    spdlog::warn("run.ranks is {}, but the launcher has started {}; its number holds", *config.run.ranks,
                 placement.ranks);
  }
  config.data.check_pipes(placement.ranks);
  ProcessSettings settings;
  const Hardware hardware = open_hardware(config, placement.local_rank);
  settings.note_device(hardware.device);
  const distributed::Group group(placement, hardware.device, std::chrono::seconds(config.run.timeout),
                                 /*even_alone=*/config.run.collectives == "always");
  config.run.threads = config.run.threads.value_or(share_of_cores(group));
  at::set_num_threads(static_cast<int>(*config.run.threads));

  const bool is_new = group.leads() && !folder;
  if (is_new) folder.emplace(RunFolder::create(config)).write_config(config.to_yaml());  // now it can be resumed
  if (folder && config.log.profile > 0) folder->check_profile_is_ours();
  try {
    RunSummary summary = train_rank(request, hardware, group, controls);
    if (folder && summary.outcome.finished) data::RecordStore::remove_copy(folder->cache_folder());
    return summary;
  } catch (const InputError&) {
    if (is_new) folder->abandon_if_unsaved();
    throw;
  }
}

}  // namespace cognate::train
