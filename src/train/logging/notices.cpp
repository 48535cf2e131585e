#include "train/logging/notices.h"

#include <spdlog/spdlog.h>

#include "base/memory.h"
#include "base/text.h"
#include "kernels/autocast.h"
#include "train/checkpoint/run_folder.h"
#include "train/validator.h"

namespace cognate::train {

void announce_run(const Job& job, const Hardware& hardware, int ranks, const Progress& start, int64_t total_steps) {
  const Config& config = job.config;
  const bool resumes_contracode = config.initial && !config.resume_from.empty();
  spdlog::info("{} of {}, width {}: {:.2f} M parameters, {} pieces; {} on {}, {}{}", config.model.kind,
               counted(*config.model.layers, "layer"), config.model.width,
               static_cast<double>(job.model.encoder().parameter_count()) / 1e6,
               job.model.description().tokenizer.vocab_size(), kernels::precision_name(hardware.precision),
               hardware.name, ranks > 1 ? fmt::format("{} ranks of ", ranks) : "",
               counted(*config.run.threads, "thread"));
  const double examples = job.batching.examples_per_step();
  spdlog::info("training steps {} to {}, each of {}", start.step + 1, total_steps,
               config.train.batch_tokens ? fmt::format("{} tokens, which is about {}", *config.train.batch_tokens,
                                                       counted(std::llround(examples), "example"))
                                         : counted(*config.train.batch_size, "example"));
  if (!config.model.family().runs_in(hardware.device, hardware.precision)) {
    spdlog::warn("the LSTM's layers take 16 bits only as fp16 on a GPU; here only the head does");
  }
  if (const double rate = config.optimizer.rate(start.step + 1, total_steps);
      resumes_contracode && start.step > config.optimizer.warmup_steps && rate < config.optimizer.lr / 10) {
    spdlog::warn(
        "the schedule counts the file's steps, so the rate is only {:.1e}; to raise it, set "
        "optimizer.decay_steps or optimizer.schedule",
        rate);
  }
  if (config.log.profile > total_steps) spdlog::warn("the run ends before log.profile, so it records no profile");
  if (config.log.profile > 0 && config.log.profile <= start.step &&
      !fs::exists(RunFolder::profile_file(config.run.dir))) {
    spdlog::warn("the run is past log.profile, so it records no profile; set that to {} or more", start.step + 1);
  }
  if (config.optimizer.warmup_steps > total_steps) {
    spdlog::warn(
        "the run ends before its warm-up of {}, so the rate never reaches optimizer.lr; "
        "for a short run, lower optimizer.warmup_steps",
        counted(*config.optimizer.warmup_steps, "step"));
  }
}

void summarize_run(const Job& job, const Progress& progress) {
  for (const std::string& line : job.describe(progress)) spdlog::info("{}", line);
  if (is_out_of_patience(job.config, progress)) {
    spdlog::info("stopped early: {} held-out scores in a row were no better than {:.3f}",
                 progress.validations_since_best, progress.best_score);
  }
  if (progress.scaler.skipped_steps == 0) return;
  spdlog::info("{} of {} steps overflowed in fp16 and were skipped; the loss scale is {:g}",
               progress.scaler.skipped_steps, progress.step, progress.scaler.scale);
}

/// The size of the corpus may be known only well into the run.
void Notices::before_step(const Progress& /*progress*/) {
  if (epochs_announced_ || !job_.order.store().size()) return;
  epochs_announced_ = true;
  const double steps = job_.batching.steps_per_epoch();
  // The last batch of a run of whole epochs is cut short.
  const std::optional<int64_t>& whole = job_.config.train.epochs;
  spdlog::info(
      "an epoch is {:.1f} steps, so {} {} {}", steps, counted(total_steps_, "step"), total_steps_ == 1 ? "is" : "are",
      whole ? counted(*whole, "epoch") : fmt::format("{:.2f} epochs", static_cast<double>(total_steps_) / steps));
}

void Notices::after_step(const data::Batch& /*batch*/, StepReport& report, Progress& /*progress*/) {
  if (report.memory_bytes <= budget_ || std::exchange(excess_announced_, true)) return;
  spdlog::warn("the process holds {}, which is over its budget; a very large source file or row can cause that",
               describe_bytes(report.memory_bytes));
}

}  // namespace cognate::train
