#pragma once

#include <chrono>
#include <string>

#include "nn/compute.h"
#include "train/config/config.h"

namespace cognate::train {

/// Seconds of a stretch of a run.
struct TimeSpent {
  double data = 0;
  double communication = 0;
  double compute = 0;
  double between_steps = 0;  // saving and validating
};

/// What decides the advice.
struct Circumstances {
  bool gpu = false;
  at::ScalarType precision = at::kFloat;
  int64_t recomputed_layers = 0;
  int64_t threads = 1;
  int64_t workers = 0;
  int64_t processors = 1;  // of each rank
  bool batch_in_tokens = false;
  bool gains_by_bf16 = false;  // on this CPU
};

struct Verdict {
  std::string cause;
  std::string line;  // the shares, the cause and the setting to change
};

Verdict judge_speed(const TimeSpent& time, const Circumstances& run);

/// Logs what limits a run's speed: after its first half minute, whenever that changes, and at its end.
class Diagnosis {
 public:
  /// `compute` must outlive it.
  Diagnosis(const Config& config, const nn::Compute& compute, int64_t processors, int64_t workers);

  void count_step(double seconds, double data_seconds, double exchange_seconds);
  void conclude();

 private:
  Verdict judge(const TimeSpent& time);

  const nn::Compute& compute_;
  Circumstances run_;
  std::optional<std::chrono::steady_clock::time_point> last_step_end_;
  TimeSpent recent_;
  TimeSpent all_;
  double window_seconds_ = 30;
  std::string cause_;
};

}  // namespace cognate::train
