#pragma once

#include "base/files.h"
#include "report/event_log.h"
#include "train/checkpoint/progress.h"
#include "train/step/step_report.h"

namespace cognate::train {

/// A run's metrics.jsonl, and the same figures as TensorBoard's events.
class MetricsLog {
 public:
  /// Drops the lines after `step`, which a resumed run writes again, and a line that a kill cut short.
  MetricsLog(const fs::path& run, int64_t step);

  void write(const Progress& progress, const StepReport& report, const Pace& pace);
  void sync() {
    file_.sync();
    events_.sync();
  }

 private:
  File file_;
  report::EventLog events_;
};

}  // namespace cognate::train
