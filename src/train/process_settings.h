#pragma once

#include <mutex>

#include "kernels/device.h"
#include "kernels/memory_pool.h"

namespace cognate::train {

/// LibTorch keeps some settings for the whole process. A run changes them while this lasts, and they are then put back.
/// Runs in one process therefore take turns.
class ProcessSettings {
 public:
  ProcessSettings();
  ProcessSettings(const ProcessSettings&) = delete;
  ProcessSettings& operator=(const ProcessSettings&) = delete;
  ~ProcessSettings();

  /// The run will limit this GPU's memory, and the limit must be lifted again.
  void note_device(at::Device device) { device_ = device; }

 private:
  std::unique_lock<std::mutex> turn_;
  kernels::PoolScope pool_;
  int threads_;
  bool uses_flash_attention_;
  bool allows_tf32_;
  at::Device device_ = at::kCPU;
};

}  // namespace cognate::train
