#pragma once

#include <c10/core/Device.h>

#include "base/files.h"
#include "train/hook.h"

namespace cognate::train {

/// Records LibTorch's operations, and on a GPU the kernels, for a few steps. It writes them as a Chrome trace.
class Profiler final : public Hook {
 public:
  static constexpr int64_t kSteps = 5;

  /// A `first_step` of 0 records nothing.
  Profiler(fs::path file, int64_t first_step, at::Device device)
      : file_(std::move(file)), first_step_(first_step), device_(device) {}
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler() override;

  void before_step(const Progress& progress) override;
  void after_run(const StepReport& /*last*/, const Progress& /*progress*/) override { finish(); }

 private:
  /// Writes what has been recorded, if that is still under way.
  void finish();

  fs::path file_;
  int64_t first_step_;
  at::Device device_;
  bool recording_ = false;
};

}  // namespace cognate::train
