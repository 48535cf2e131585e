#pragma once

#include "base/files.h"
#include "train/progress.h"
#include "train/step_report.h"

namespace cognate::train {

/// metrics.jsonl.
class MetricsLog {
 public:
  /// Drops the lines after `step`, which a resumed run writes again, and a line that a kill cut short.
  MetricsLog(const fs::path& path, int64_t step);

  void write(const Progress& progress, const StepReport& report, const Pace& pace);
  void sync() { file_.sync(); }

 private:
  File file_;
};

}  // namespace cognate::train
