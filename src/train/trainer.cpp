#include "train/trainer.h"

#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include "base/memory.h"
#include "formats/checkpoint.h"
#include "formats/model_folder.h"
#include "formats/safetensors.h"
#include "train/hardware.h"
#include "train/takeover.h"

namespace cognate::train {

constexpr const char* kStateFile = "state.safetensors";

Trainer::Trainer(Job& job, const Planner& planner, const distributed::Group& group, const RunFolder* folder,
                 Progress start)
    : job_(job),
      group_(group),
      folder_(folder),
      updater_(job, planner, group),
      progress_(std::move(start)),
      saved_step_(progress_.step),
      budget_(planner.budget()) {}

Outcome Trainer::run(const Length& length) {
  const Config& config = job_.config;
  data::Loader loader(job_.batching, job_.prepare(),
                      {static_cast<uint64_t>(config.run.seed), progress_.cursor, length.positions, config.data.workers,
                       group_.rank(), group_.size(), job_.model.encoder().quadratic_work()});
  const StopSignal stop(/*with_notice=*/group_.leads());
  if (folder_ != nullptr) reporter_.emplace(folder_->metrics_file(), progress_, length.steps, config.log.every);
  if (progress_.step == 0 && !job_.held_out.empty()) {
    progress_.first_validation = job_.task->evaluate(job_.held_out, group_);
    spdlog::info("held-out at step 0: {}", describe_scores(progress_.first_validation));
  }
  StepReport report;
  bool save_due = false;
  while (progress_.step < length.steps && !report.stop_asked) {
    announce_epochs(length);
    report = step(loader, length, stop);
    const auto due = [&](int64_t every) { return progress_.step % every == 0 || progress_.step == length.steps; };
    if (due(config.validation.every)) report.validation = job_.task->evaluate(job_.held_out, group_);
    if (reporter_) reporter_->after_step(progress_, report);
    // While steps overflow, the weights may be lost, and must not push the good checkpoints out.
    save_due |= due(config.checkpoint.every);
    if (!report.skipped && std::exchange(save_due, false)) save();
  }
  save();
  reporter_.reset();
  return {progress_.step == length.steps, progress_, report.validation};
}

StepReport Trainer::step(data::Loader& loader, const Length& length, const StopSignal& stop) {
  const spdlog::stopwatch watch;
  data::Batch batch;
  try {
    batch = loader.next();
  } catch (const InputError&) {
    save();  // the corpus failed between two steps, so the state is whole
    throw;
  }
  const double wait_seconds = watch.elapsed().count();
  StepReport report = updater_.step(batch, length.steps, stop, progress_);
  report.wait_seconds = wait_seconds;
  report.memory_bytes = memory_in_use(job_.model.compute().device);
  if (report.memory_bytes > budget_ && !std::exchange(excess_announced_, true)) {
    spdlog::warn("the process holds {}, which is over its budget; very large source files or rows can cause that",
                 describe_bytes(report.memory_bytes));
  }
  progress_.seconds += watch.elapsed().count();
  return report;
}

/// Once the size of the corpus is known, which may be well into the run.
void Trainer::announce_epochs(const Length& length) {
  if (epochs_announced_ || !group_.leads() || !job_.order.store().size()) return;
  epochs_announced_ = true;
  const double steps = job_.batching.steps_per_epoch();
  spdlog::info("an epoch is {:.1f} steps, so {} steps are {:.2f} epochs", steps, length.steps,
               static_cast<double>(length.steps) / steps);
}

models::NamedTensors Trainer::state() const {
  models::NamedTensors tensors = job_.task->state();
  const models::NamedTensors& optimizer = updater_.optimizer().state();
  tensors.insert(tensors.end(), optimizer.begin(), optimizer.end());
  return tensors;
}

void Trainer::save() {
  if (folder_ == nullptr || progress_.step == saved_step_) return;
  const at::NoGradGuard no_grad;
  const std::vector<at::Tensor> weights = models::tensors_of(job_.task->trained_parameters());
  if (!at::stack(at::_foreach_norm(weights)).isfinite().all().item<bool>()) {
    throw std::runtime_error(fmt::format(
        "the weights have diverged by step {}, so training stops, with earlier checkpoints untouched; resume with a "
        "lower optimizer.lr",
        progress_.step));
  }
  reporter_->sync();
  const fs::path checkpoint = formats::write_checkpoint(folder_->path(), progress_.step, [&](const fs::path& into) {
    formats::write_model(job_.model, into);
    formats::write_safetensors(into / kStateFile, state());
    write_new_file(into / RunFolder::kConfigFile, job_.config.to_yaml());
    progress_.write(into);
  });
  saved_step_ = progress_.step;
  folder_->prune_checkpoints(checkpoint, job_.config.checkpoint.keep);
  spdlog::info("saved {}", printable(checkpoint.string()));
}

void Trainer::take_over() { Takeover(*job_.config.initial).fill(job_.model, state()); }

void Trainer::restore(const fs::path& checkpoint) {
  formats::read_weights(checkpoint, job_.model);
  formats::read_safetensors(checkpoint / kStateFile, state());
}

}  // namespace cognate::train
