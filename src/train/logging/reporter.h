#pragma once

#include <chrono>

#include "tokenize/tokenizer.h"
#include "train/hook.h"
#include "train/logging/diagnosis.h"
#include "train/logging/metrics_log.h"

namespace cognate::train {

/// Tells the user about each step: a bar on a terminal, plain lines elsewhere, and the run folder's logs.
class Reporter final : public Hook {
 public:
  Reporter(const fs::path& run, const Progress& start, int64_t total_steps, int64_t log_every, Diagnosis diagnosis,
           const tokenize::Tokenizer& tokenizer);
  Reporter(const Reporter&) = delete;
  Reporter& operator=(const Reporter&) = delete;
  ~Reporter() override;

  void after_step(const data::Batch& batch, StepReport& report, Progress& progress) override;
  void after_run(const StepReport& /*last*/, const Progress& /*progress*/) override { diagnosis_.conclude(); }
  /// Makes the lines so far last through a power cut.
  void sync() { metrics_.sync(); }

 private:
  struct Totals {
    int64_t step;
    int64_t tokens;
    double seconds;
    double wait_seconds;
    double exchange_seconds;
    double flops;
    Pace since(const Totals& earlier) const;
  };

  /// Writes the first examples of a batch as the model gets them, unless the run has some already.
  void keep_samples(const data::Batch& batch);

  const tokenize::Tokenizer& tokenizer_;
  MetricsLog metrics_;
  Diagnosis diagnosis_;
  fs::path samples_file_;  // empty once it exists
  int64_t total_steps_;
  int64_t log_every_;
  Totals at_start_;
  Totals at_last_line_;
  Totals now_;
  std::chrono::steady_clock::time_point last_drawn_;
};

}  // namespace cognate::train
