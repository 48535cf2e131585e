#pragma once

#include "data/sampling/loader.h"
#include "train/checkpoint/saver.h"
#include "train/data_workers.h"
#include "train/logging/reporter.h"
#include "train/updater.h"

namespace cognate::train {

struct Outcome {
  bool finished;  // and not stopped by a signal
  Progress progress;
  tasks::Scores last_validation;
};

bool is_out_of_patience(const Config& config, const Progress& progress);

/// The one training loop.
class Trainer {
 public:
  /// Everything given must outlive it. Only rank 0 has a `folder`.
  Trainer(Job& job, const Planner& planner, const distributed::Group& group, RunFolder* folder, Progress start);

  /// Fills the job and the optimizer with the tensors that go with `start`.
  void restore(const fs::path& checkpoint);
  /// The same from the file in `resume_from`.
  void restore_from_contracode();
  Outcome run(const Length& length);

 private:
  at::Device device() const { return job_.model.compute().device; }
  bool has_finished(const Length& length) const;
  bool is_due(int64_t every, const Length& length) const;
  data::LoaderOptions loader_options(const Length& length, const DataWorkers& workers) const;
  StepReport step(data::Loader& loader, const Length& length, const StopSignal& stop);

  // Logging.
  void open_logs(const Length& length, int64_t processors, int64_t workers);
  void announce_epochs(const Length& length);

  // Validating.
  void validate_at_start();
  void validate_first();
  void forget_scores_of_other_examples();
  tasks::Scores validate();
  bool keeps_best() const { return !job_.model.description().task.kind.empty(); }

  // Saving.
  void save_if_due(const StepReport& report, const Length& length);
  void save_at_end(const StepReport& last);
  void save();
  void check_weights();
  [[noreturn]] void stop_as_diverged(std::string_view symptom);
  models::NamedTensors state() const;

  Job& job_;
  const distributed::Group& group_;
  RunFolder* folder_;
  Updater updater_;
  Progress progress_;
  std::optional<Reporter> reporter_;  // these two on rank 0 alone
  std::optional<Saver> saver_;
  int64_t saved_step_;
  tasks::Memo held_out_memo_;
  int64_t budget_;
  int64_t overflows_in_a_row_ = 0;  // of the forward pass, in fp16
  bool save_due_ = false;
  bool epochs_announced_ = false;
  bool excess_announced_ = false;
};

}  // namespace cognate::train
