#include "train/logging/profiler.h"

#include <spdlog/spdlog.h>
#include <torch/csrc/autograd/profiler_kineto.h>

#include "base/text.h"
#include "kernels/device.h"

namespace cognate::train {

namespace kineto = torch::autograd::profiler;

Profiler::~Profiler() {
  if (recording_) kineto::disableProfiler();
}

void Profiler::before_step(const Progress& progress) {
  const int64_t step = progress.step + 1;
  if (step == first_step_ + kSteps) finish();
  if (step != first_step_) return;
  std::set activities{kineto::ActivityType::CPU};
  if (device_.is_cuda()) activities.insert(kineto::ActivityType::CUDA);
  const kineto::ProfilerConfig config(kineto::ProfilerState::KINETO);
  kernels::wait_for_device(device_);
  kineto::prepareProfiler(config, activities);
  kineto::enableProfiler(config, activities);
  recording_ = true;
}

void Profiler::finish() {
  if (!std::exchange(recording_, false)) return;
  kernels::wait_for_device(device_);
  Staged staged(file_);
  kineto::disableProfiler()->save(staged.path());
  staged.commit();
  spdlog::info("wrote {}", printable(file_.string()));
}

}  // namespace cognate::train
