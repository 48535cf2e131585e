#include "train/process_settings.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <spdlog/spdlog.h>

namespace cognate::train {
namespace {

std::mutex& turn_of_runs() {
  static std::mutex mutex;
  return mutex;
}

}  // namespace

ProcessSettings::ProcessSettings()
    : turn_(turn_of_runs()),
      threads_(at::get_num_threads()),
      uses_flash_attention_(at::globalContext().userEnabledFlashSDP()),
      allows_tf32_(at::globalContext().allowTF32CuDNN()) {}

ProcessSettings::~ProcessSettings() {
  try {
    at::set_num_threads(threads_);
    at::globalContext().setSDPUseFlash(uses_flash_attention_);
    at::globalContext().setAllowTF32CuDNN(allows_tf32_);
    if (device_.is_cuda()) kernels::limit_gpu_memory(device_, INT64_MAX);
  } catch (const std::exception& error) {  // a GPU that has failed refuses every call
    spdlog::debug("LibTorch's settings were not restored: {}", error.what());
  }
}

}  // namespace cognate::train
