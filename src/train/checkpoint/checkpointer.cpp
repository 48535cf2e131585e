#include "train/checkpoint/checkpointer.h"

#include <ATen/ATen.h>

#include "formats/load_model.h"
#include "formats/model_folder.h"
#include "formats/safetensors.h"
#include "infer/finite.h"
#include "train/step/divergence.h"

namespace cognate::train {

constexpr const char* kStateFile = "state.safetensors";

nn::NamedTensors training_state(const Job& job, const Optimizer& optimizer) {
  nn::NamedTensors tensors = job.task->state();
  std::ranges::move(job.task->host_state(), std::back_inserter(tensors));
  tensors.insert(tensors.end(), optimizer.state().begin(), optimizer.state().end());
  return tensors;
}

void restore_checkpoint(const fs::path& checkpoint, const Job& job, const Optimizer& optimizer) {
  if (job.config.model.lora.is_on())
    formats::WeightReader(formats::open_checkpoint(checkpoint)).read(models::kMainModule, job.model.encoder());
  formats::read_weights(checkpoint, job.model);
  formats::read_safetensors(checkpoint / kStateFile, training_state(job, optimizer));
}

Checkpointer::Checkpointer(const Job& job, const Optimizer& optimizer, const Planner& planner, RunFolder& folder,
                           Reporter& reporter, const Progress& start)
    : job_(job),
      optimizer_(optimizer),
      planner_(planner),
      reporter_(reporter),
      saver_(folder, job.model.compute().device, job.config.checkpoint.keep),
      saved_step_(start.step) {
  if (keeps_best()) folder.mark_best(start.best_step);
}

void Checkpointer::before_run(Progress& progress) {
  if (progress.step > 0 || !job_.config.validation.keep_start) return;
  saved_step_ = -1;
  save(progress, /*goes_on=*/true);
}

/// A step that fp16 skipped shows nothing about the weights, so a periodic checkpoint waits for the next one.
void Checkpointer::after_step(const data::Batch& /*batch*/, StepReport& report, Progress& progress) {
  save_due_ |= report.is_due(job_.config.checkpoint.every);
  saver_.check();
  if (!report.skipped) saver_.note_that_training_continued();
  const bool goes_on = !report.is_last && !report.stop_asked;
  if (!report.skipped && std::exchange(save_due_, false)) save(progress, goes_on);
  if (keeps_best() && progress.best_step == progress.step) save(progress, goes_on);
}

void Checkpointer::on_data_error(const Progress& progress) {
  save(progress, /*goes_on=*/false);
  saver_.finish();
}

void Checkpointer::after_run(const StepReport& last, const Progress& progress) {
  save(progress, /*goes_on=*/false);
  if (!last.skipped) saver_.note_that_training_continued();
  saver_.finish();
}

/// One update can leave weights that are finite, and too large to give a vector.
void Checkpointer::check_weights(int64_t step) const {
  const at::NoGradGuard no_grad;
  const nn::Tensors weights = nn::tensors_of(job_.task->trained_parameters());
  if (!at::stack(at::_foreach_norm(weights)).isfinite().all().item<bool>()) stop_as_diverged(step, "are not finite");
  try {
    infer::require_finite_output(job_.model);
  } catch (const infer::NotFinite&) {
    stop_as_diverged(step, "give vectors that are not finite");
  }
}

void Checkpointer::save(const Progress& progress, bool goes_on) {
  if (progress.step == saved_step_) return;
  check_weights(progress.step);
  reporter_.sync();

  formats::TensorFiles tensors{{kStateFile, training_state(job_, optimizer_)}};
  for (const auto& [name, module] : job_.model.modules())
    tensors[formats::weights_file(name)] = module->named_parameters();
  const auto add_others = [&description = job_.model.description(), config = job_.config.to_yaml(),
                           progress](const fs::path& into) {
    formats::write_description(description, into);
    write_new_file(into / RunFolder::kConfigFile, config);
    progress.write(into);
  };
  nn::Tensors steady = nn::tensors_of(job_.task->trained_parameters());
  std::ranges::copy(nn::tensors_of(optimizer_.state()), std::back_inserter(steady));
  if (job_.config.task.freeze_encoder) std::ranges::copy(job_.model.encoder_bodies(), std::back_inserter(steady));
  saver_.save({.step = progress.step,
               .tensors = std::move(tensors),
               .add_others = add_others,
               .best_step = keeps_best() ? std::optional(progress.best_step) : std::nullopt,
               .steady = std::move(steady),
               .room = goes_on ? planner_.budget() - planner_.estimate().peak(progress.plan) : 0});
  saved_step_ = progress.step;
}

}  // namespace cognate::train
