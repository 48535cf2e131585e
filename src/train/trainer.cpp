#include "train/trainer.h"

#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include <cmath>

#include "base/memory.h"
#include "base/text.h"
#include "formats/checkpoint.h"
#include "formats/model_folder.h"
#include "formats/safetensors.h"
#include "infer/finite.h"
#include "train/checkpoint/contracode_state.h"
#include "train/hardware.h"
#include "train/initial_model.h"
#include "train/logging/profiler.h"

namespace cognate::train {

constexpr const char* kStateFile = "state.safetensors";

bool is_out_of_patience(const Config& config, const Progress& progress) {
  return config.validation.patience > 0 && progress.validations_since_best >= config.validation.patience;
}

Trainer::Trainer(Job& job, const Planner& planner, const distributed::Group& group, RunFolder* folder, Progress start)
    : job_(job),
      group_(group),
      folder_(folder),
      updater_(job, planner, group),
      progress_(std::move(start)),
      saved_step_(progress_.step),
      budget_(planner.budget()) {}

Outcome Trainer::run(const Length& length) {
  const Config& config = job_.config;
  const int64_t processors = share_of_processors(group_);
  const DataWorkers workers =
      size_data_workers(config, device(), processors, job_.batching.examples_per_step() / group_.size());
  data::Loader loader(job_.batching, job_.prepare(), loader_options(length, workers));
  const StopSignal stop(/*with_notice=*/group_.leads());
  Profiler profiler(RunFolder::profile_file(config.run.dir), group_.leads() ? config.log.profile : 0, device());
  open_logs(length, processors, workers.threads);
  validate_at_start();

  StepReport report;
  while (!has_finished(length) && !report.stop_asked) {
    announce_epochs(length);
    profiler.before_step(progress_.step + 1);
    report = step(loader, length, stop);
    if (is_due(config.validation.every, length)) report.validation = validate();
    if (reporter_) reporter_->after_step(progress_, report);
    save_if_due(report, length);
  }

  profiler.finish();
  save_at_end(report);
  if (reporter_) reporter_->sum_up();
  reporter_.reset();
  return {has_finished(length), progress_, report.validation};
}

bool Trainer::has_finished(const Length& length) const {
  return progress_.step >= length.steps || is_out_of_patience(job_.config, progress_);
}

bool Trainer::is_due(int64_t every, const Length& length) const {
  return progress_.step % every == 0 || progress_.step == length.steps;
}

data::LoaderOptions Trainer::loader_options(const Length& length, const DataWorkers& workers) const {
  return {.seed = static_cast<uint64_t>(job_.config.run.seed),
          .start = progress_.cursor,
          .end = length.positions,
          .workers = workers.threads,
          .rank = group_.rank(),
          .ranks = group_.size(),
          .quadratic_work = job_.model.encoder().quadratic_work(),
          .ahead = workers.ahead};
}

void Trainer::open_logs(const Length& length, int64_t processors, int64_t workers) {
  if (folder_ == nullptr) return;
  const Config& config = job_.config;
  reporter_.emplace(folder_->path(), progress_, length.steps, config.log.every,
                    Diagnosis(config, job_.model.compute(), processors, workers));
  saver_.emplace(*folder_, device(), config.checkpoint.keep);
}

void Trainer::validate_at_start() {
  if (progress_.step == 0) validate_first();
  if (folder_ != nullptr && keeps_best()) folder_->mark_best(progress_.best_step);
  forget_scores_of_other_examples();
}

/// A step that fp16 skipped shows nothing about the weights, so a periodic checkpoint waits for the next one.
void Trainer::save_if_due(const StepReport& report, const Length& length) {
  overflows_in_a_row_ = std::isfinite(report.loss) ? 0 : overflows_in_a_row_ + 1;
  save_due_ |= is_due(job_.config.checkpoint.every, length);
  if (saver_) saver_->check();
  if (saver_ && !report.skipped) saver_->note_that_training_continued();
  if (!report.skipped && std::exchange(save_due_, false)) save();
  if (keeps_best() && progress_.best_step == progress_.step) save();
}

void Trainer::save_at_end(const StepReport& last) {
  if (overflows_in_a_row_ > 1) {
    throw std::runtime_error(
        fmt::format("the forward pass has overflowed fp16 in each of the last {} steps, so the run is not saved; {}",
                    overflows_in_a_row_, kRemedyForDivergence));
  }
  save();
  if (saver_ && !last.skipped) saver_->note_that_training_continued();
  if (saver_) saver_->finish();
}

/// A decoder or a type head at random has nothing to show, and a decoder would take long to show it.
void Trainer::validate_first() {
  const tasks::TaskSpec* task = job_.config.task_spec();
  if (job_.held_out.empty() || (task != nullptr && task->predicts_singly() && has_fresh_head(job_.config, job_.model)))
    return;
  progress_.first_validation = job_.task->evaluate(job_.held_out, group_, held_out_memo_);
  if (progress_.first_validation.empty() && task != nullptr) {
    throw InputError(
        "the held-out examples cannot be scored, which takes {}; hold out more, or raise validation.examples",
        task->needs);
  }
  spdlog::info("held-out at step 0: {}", tasks::describe_scores(progress_.first_validation));
}

void Trainer::forget_scores_of_other_examples() {
  const uint64_t digest = job_.held_out_digest();
  const uint64_t before = std::exchange(progress_.held_out_digest, digest);
  if (before == 0 || before == digest) return;
  spdlog::warn("the held-out examples have changed, so the best score and the patience start afresh");
  const Progress fresh;
  progress_.first_validation = progress_.best_validation = {};
  progress_.best_score = fresh.best_score;
  progress_.best_step = progress_.validations_since_best = 0;
}

/// Every rank gets the same scores, so all run out of patience together.
tasks::Scores Trainer::validate() {
  tasks::Scores scores;
  try {
    scores = job_.task->evaluate(job_.held_out, group_, held_out_memo_);
  } catch (const infer::NotFinite&) {
    stop_as_diverged("give vectors that are not finite");
  }
  if (scores.empty()) return scores;
  const double score = scores.at(job_.task->main_score());
  ++progress_.validations_since_best;
  if (score > progress_.best_score) {
    progress_.validations_since_best = 0;
    progress_.best_score = score;
    progress_.best_step = progress_.step;
    progress_.best_validation = scores;
  }
  return scores;
}

StepReport Trainer::step(data::Loader& loader, const Length& length, const StopSignal& stop) {
  const spdlog::stopwatch watch;
  data::Batch batch;
  try {
    batch = loader.next();
  } catch (const InputError&) {
    save();  // the corpus failed between two steps, so the state is whole
    if (saver_) saver_->finish();
    throw;
  }
  if (device().is_cuda()) kernels::take_gpu_statistics(device());  // those of validating and saving
  StepReport report = updater_.step(batch, watch.elapsed().count(), length.steps, stop, progress_);
  if (device().is_cuda()) report.gpu = kernels::take_gpu_statistics(device());
  if (reporter_) reporter_->keep_samples(batch, job_.model.description().tokenizer);
  report.memory_bytes = memory_in_use(device());
  if (report.memory_bytes > budget_ && !std::exchange(excess_announced_, true)) {
    spdlog::warn("the process holds {}, which is over its budget; a very large source file or row can cause that",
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
  // The last batch of a run of whole epochs is cut short.
  const std::optional<int64_t>& whole = job_.config.train.epochs;
  spdlog::info(
      "an epoch is {:.1f} steps, so {} {} {}", steps, counted(length.steps, "step"), length.steps == 1 ? "is" : "are",
      whole ? counted(*whole, "epoch") : fmt::format("{:.2f} epochs", static_cast<double>(length.steps) / steps));
}

models::NamedTensors Trainer::state() const {
  models::NamedTensors tensors = job_.task->state();
  const models::NamedTensors& optimizer = updater_.optimizer().state();
  tensors.insert(tensors.end(), optimizer.begin(), optimizer.end());
  return tensors;
}

void Trainer::stop_as_diverged(std::string_view symptom) {
  if (saver_) saver_->finish();
  throw std::runtime_error(fmt::format("the weights have diverged by step {} and {}, so training stops; {}",
                                       progress_.step, symptom, kRemedyForDivergence));
}

/// One update can leave weights that are finite, and too large to give a vector.
void Trainer::check_weights() {
  const at::NoGradGuard no_grad;
  const std::vector<at::Tensor> weights = models::tensors_of(job_.task->trained_parameters());
  if (!at::stack(at::_foreach_norm(weights)).isfinite().all().item<bool>()) stop_as_diverged("are not finite");
  try {
    infer::require_finite_output(job_.model);
  } catch (const infer::NotFinite&) {
    stop_as_diverged("give vectors that are not finite");
  }
}

void Trainer::save() {
  if (!saver_ || progress_.step == saved_step_) return;
  check_weights();
  reporter_->sync();
  formats::TensorFiles tensors{{kStateFile, state()}};
  for (const auto& [name, module] : job_.model.modules())
    tensors[formats::weights_file(name)] = module->named_parameters();
  const auto add_others = [&description = job_.model.description(), config = job_.config.to_yaml(),
                           progress = progress_](const fs::path& into) {
    formats::write_description(description, into);
    write_new_file(into / RunFolder::kConfigFile, config);
    progress.write(into);
  };
  saver_->save({progress_.step, std::move(tensors), add_others,
                keeps_best() ? std::optional(progress_.best_step) : std::nullopt});
  saved_step_ = progress_.step;
}

void Trainer::restore_from_contracode() { ContraCodeState(*job_.config.initial).fill(job_.model, state()); }

void Trainer::restore(const fs::path& checkpoint) {
  formats::read_weights(checkpoint, job_.model);
  formats::read_safetensors(checkpoint / kStateFile, state());
}

}  // namespace cognate::train
