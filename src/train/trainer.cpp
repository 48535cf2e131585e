#include "train/trainer.h"

#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include <cmath>

#include "formats/checkpoint.h"
#include "formats/model_folder.h"
#include "formats/safetensors.h"
#include "train/stop_signal.h"

namespace cognate::train {

constexpr const char* kStateFile = "state.safetensors";

Trainer::Trainer(const Config& config, const RunFolder& folder, const models::Model& model, tasks::Task& task,
                 const data::ExampleOrder& order)
    : config_(config),
      folder_(folder),
      model_(model),
      task_(task),
      order_(order),
      optimizer_(config.optimizer, task.trained_parameters()) {}

Outcome Trainer::run(const Length& length, const std::vector<data::Record>& held_out) {
  data::Loader loader(order_, std::bind_front(&tasks::Task::prepare, &task_),
                      {static_cast<uint64_t>(config_.run.seed), progress_.position, length.positions,
                       static_cast<uint64_t>(config_.train.batch_size), config_.data.workers});
  const StopSignal stop;
  Reporter reporter(folder_.metrics_file(), progress_, length.steps, config_.log.every);
  if (progress_.step == 0 && !held_out.empty()) {
    progress_.first_validation = task_.evaluate(held_out);
    spdlog::info("held-out at step 0: {}", describe_scores(progress_.first_validation));
  }
  StepReport report;
  try {
    while (progress_.step < length.steps && !stop.received()) {
      report = step(loader, length.steps);
      const auto due = [&](int64_t every) { return progress_.step % every == 0 || progress_.step == length.steps; };
      if (due(config_.validation.every)) report.validation = task_.evaluate(held_out);
      reporter.after_step(progress_, report);
      if (due(config_.checkpoint.every)) save(reporter);
    }
  } catch (const InputError&) {
    save(reporter);  // the corpus failed between two steps, so the state is whole
    throw;
  }
  save(reporter);
  return {progress_.step == length.steps, progress_, report.validation};
}

StepReport Trainer::step(data::Loader& loader, int64_t total_steps) {
  const spdlog::stopwatch watch;
  const int64_t number = progress_.step + 1;
  const data::Batch batch = loader.next();
  StepReport report;
  report.wait_seconds = watch.elapsed().count();
  report.epoch = batch.epoch + 1;
  report.rate = config_.optimizer.rate(number, total_steps);

  optimizer_.zero_gradients();
  task_.begin_step();
  report.result = task_.compute_gradients(
      batch, {Random(config_.run.seed).with("step").with(number), *config_.train.micro_batch_tokens});
  report.gradient_norm = optimizer_.clip_gradients();
  if (!std::isfinite(report.result.loss + report.gradient_norm)) {
    throw std::runtime_error(fmt::format(
        "step {} gave a loss of {} and a gradient norm of {}, so training stops, with earlier checkpoints untouched; "
        "resume with a lower optimizer.lr, or set optimizer.clip_norm",
        number, report.result.loss, report.gradient_norm));
  }
  optimizer_.update(report.rate);
  task_.finish_step();

  progress_.advance(batch, watch.elapsed().count());
  return report;
}

models::NamedTensors Trainer::state() const {
  models::NamedTensors tensors = task_.state();
  tensors.insert(tensors.end(), optimizer_.state().begin(), optimizer_.state().end());
  return tensors;
}

void Trainer::save(Reporter& reporter) {
  if (progress_.step == saved_step_) return;
  reporter.sync();
  const fs::path checkpoint = formats::write_checkpoint(folder_.path(), progress_.step, [&](const fs::path& into) {
    formats::write_model(model_, into);
    formats::write_safetensors(into / kStateFile, state());
    write_new_file(into / RunFolder::kConfigFile, config_.to_yaml());
    progress_.write(into);
  });
  saved_step_ = progress_.step;
  folder_.prune_checkpoints(checkpoint, config_.checkpoint.keep);
  spdlog::info("saved {}", printable(checkpoint.string()));
}

void Trainer::restore(const fs::path& checkpoint) {
  formats::read_weights(checkpoint, model_);
  formats::read_safetensors(checkpoint / kStateFile, state());
  progress_ = Progress::read(checkpoint);
  saved_step_ = progress_.step;
}

}  // namespace cognate::train
