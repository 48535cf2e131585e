#include "train/run.h"

#include <ATen/Parallel.h>
#include <spdlog/spdlog.h>

#include "formats/checkpoint.h"
#include "kernels/autocast.h"
#include "train/config/length_defaults.h"
#include "train/config/read_config.h"
#include "train/memory/memory_setup.h"
#include "train/memory/set_up_room.h"
#include "train/shared_corpus.h"

namespace cognate::train {
namespace {

void announce(const Job& job, const Hardware& hardware, int ranks, const Progress& start, const Length& length,
              bool resumes_contracode) {
  const Config& config = job.config;
  spdlog::info("{} of {}, width {}: {:.2f} M parameters, {} pieces; {} on {}, {}{}", config.model.kind,
               counted(*config.model.layers, "layer"), config.model.width,
               static_cast<double>(job.model.encoder().parameter_count()) / 1e6,
               job.model.description().tokenizer.vocab_size(), kernels::precision_name(hardware.precision),
               hardware.name, ranks > 1 ? fmt::format("{} ranks of ", ranks) : "",
               counted(*config.run.threads, "thread"));
  const double examples = job.batching.examples_per_step();
  spdlog::info("training steps {} to {}, each of {}", start.step + 1, length.steps,
               config.train.batch_tokens ? fmt::format("{} tokens, which is about {}", *config.train.batch_tokens,
                                                       counted(std::llround(examples), "example"))
                                         : counted(*config.train.batch_size, "example"));
  const bool half_on_gpu = hardware.precision == at::kHalf && hardware.device.is_cuda();
  if (config.model.family().is_recurrent && hardware.precision != at::kFloat && !half_on_gpu) {
    spdlog::warn("the LSTM's layers take 16 bits only as fp16 on a GPU; here only the head does");
  }
  if (const double rate = config.optimizer.rate(start.step + 1, length.steps);
      resumes_contracode && start.step > config.optimizer.warmup_steps && rate < config.optimizer.lr / 10) {
    spdlog::warn(
        "the schedule counts the file's steps, so the rate is only {:.1e}; to raise it, set "
        "optimizer.decay_steps or optimizer.schedule",
        rate);
  }
  if (config.log.profile > length.steps) spdlog::warn("the run ends before log.profile, so it records no profile");
  if (config.log.profile > 0 && config.log.profile <= start.step &&
      !fs::exists(RunFolder::profile_file(config.run.dir))) {
    spdlog::warn("the run is past log.profile, so it records no profile; set that to {} or more", start.step + 1);
  }
  if (config.optimizer.warmup_steps > length.steps) {
    spdlog::warn(
        "the run ends before its warm-up of {}, so the rate never reaches optimizer.lr; "
        "for a short run, lower optimizer.warmup_steps",
        counted(*config.optimizer.warmup_steps, "step"));
  }
}

void sum_up(const Job& job, const Progress& progress) {
  for (const std::string& line : job.task->describe(progress.tally)) spdlog::info("{}", line);
  if (is_out_of_patience(job.config, progress)) {
    spdlog::info("stopped early: {} held-out scores in a row were no better than {:.3f}",
                 progress.validations_since_best, progress.best_score);
  }
  if (progress.scaler.skipped_steps == 0) return;
  spdlog::info("{} of {} steps overflowed in fp16 and were skipped; the loss scale is {:g}",
               progress.scaler.skipped_steps, progress.step, progress.scaler.scale);
}

RunSummary train_rank(Request& request, const Hardware& hardware, const distributed::Group& group) {
  auto& [config, placement, checkpoint, folder] = request;
  Progress start;
  if (checkpoint) start = Progress::read(*checkpoint);
  const bool resumes_contracode = !checkpoint && !config.resume_from.empty();
  if (resumes_contracode) start.step = *config.initial->step;
  if (config.train.loss_scale) start.scaler.ask_for(*config.train.loss_scale);
  compare_configs(config, start, group);
  const auto had_finished = [&] { return RunSummary{{true, start, {}}, true}; };
  if (config.train.steps && *config.train.steps <= start.step) return had_finished();
  if (is_out_of_patience(config, start)) return had_finished();

  config.data.memory_room = set_up_room(config, hardware, group.local_size());
  const auto store =
      open_shared_corpus(config.data, folder ? std::optional(folder->cache_folder()) : std::nullopt, group);
  choose_queue_size(config, *store);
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
  Trainer trainer(job, planner, group, folder ? &*folder : nullptr, start);
  if (checkpoint) {
    trainer.restore(*checkpoint);
  } else if (resumes_contracode) {
    trainer.restore_from_contracode();
  } else {
    job.initialize(group);
  }
  if (folder) folder->write_config(config.to_yaml());
  announce(job, hardware, group.size(), start, length, resumes_contracode);
  const Outcome outcome = trainer.run(length);
  sum_up(job, outcome.progress);
  group.barrier();  // until here, another rank's workers may be waiting for this one's copy of the corpus
  return {outcome};
}

}  // namespace

Request request_new_run(const fs::path& config_file, const std::vector<std::string>& settings, Command command,
                        const distributed::Placement& placement) {
  return {read_new_config(config_file, settings, command), placement, std::nullopt, std::nullopt};
}

Request request_resume(const fs::path& run, const std::vector<std::string>& settings,
                       const distributed::Placement& placement) {
  RunFolder::check(run);
  auto folder = placement.rank == 0 ? std::optional(RunFolder::open(run)) : std::nullopt;
  const std::optional<fs::path> checkpoint = formats::newest_checkpoint(run);
  return {read_resumed_config(run, checkpoint, settings), placement, checkpoint, std::move(folder)};
}

RunSummary execute_run(Request& request) {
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
  const Hardware hardware = open_hardware(config, placement.local_rank);
  const distributed::Group group(placement, hardware.device, std::chrono::seconds(config.run.timeout),
                                 /*even_alone=*/config.run.collectives == "always");
  config.run.threads = config.run.threads.value_or(share_of_cores(group));
  at::set_num_threads(static_cast<int>(*config.run.threads));

  const bool is_new = group.leads() && !folder;
  if (is_new) folder.emplace(RunFolder::create(config)).write_config(config.to_yaml());  // now it can be resumed
  if (folder && config.log.profile > 0) folder->check_profile_is_ours();
  try {
    RunSummary summary = train_rank(request, hardware, group);
    if (folder && summary.outcome.finished) data::RecordStore::remove_copy(folder->cache_folder());
    return summary;
  } catch (const InputError&) {
    if (is_new) folder->abandon_if_unsaved();
    throw;
  }
}

}  // namespace cognate::train
