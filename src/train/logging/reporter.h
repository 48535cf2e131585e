#pragma once

#include <chrono>

#include "tokenize/tokenizer.h"
#include "train/logging/diagnosis.h"
#include "train/logging/metrics_log.h"

namespace cognate::train {

/// Tells the user about each step: a bar on a terminal, plain lines elsewhere, and the run folder's logs.
class Reporter {
 public:
  Reporter(const fs::path& run, const Progress& start, int64_t total_steps, int64_t log_every, Diagnosis diagnosis);
  Reporter(const Reporter&) = delete;
  Reporter& operator=(const Reporter&) = delete;
  ~Reporter();

  void after_step(const Progress& progress, const StepReport& report);
  /// Writes the first examples of a batch as the model gets them, unless the run has some already.
  void keep_samples(const data::Batch& batch, const tokenize::Tokenizer& tokenizer);
  /// After the last step.
  void sum_up() { diagnosis_.conclude(); }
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
