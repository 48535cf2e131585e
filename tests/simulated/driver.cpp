// In place of kernels/cuda/driver.cpp, and what makes LibTorch believe that it has CUDA.

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include "simulated/card.h"

namespace cognate::simulated {
namespace {

/// Each device has one stream, and work is done by the time it is queued.
struct DeviceGuard final : c10::impl::DeviceGuardImplInterface {
  c10::DeviceType type() const override { return at::kCUDA; }
  c10::DeviceIndex deviceCount() const noexcept override { return static_cast<c10::DeviceIndex>(gpus); }

  c10::Device getDevice() const override { return current_device(); }
  c10::Device exchangeDevice(c10::Device device) const override {
    TORCH_CHECK(device.index() < gpus, "CUDA error: invalid device ordinal");
    return std::exchange(current_device(), device);
  }
  void setDevice(c10::Device device) const override { exchangeDevice(device); }
  void uncheckedSetDevice(c10::Device device) const noexcept override { current_device() = device; }

  c10::Stream getStream(c10::Device device) const override { return c10::Stream(c10::Stream::DEFAULT, device); }
  c10::Stream getDefaultStream(c10::Device device) const override { return getStream(device); }
  c10::Stream exchangeStream(c10::Stream stream) const override { return stream; }
  bool queryStream(const c10::Stream& /*stream*/) const override { return is_idle(); }
  void synchronizeStream(const c10::Stream& /*stream*/) const override { synchronise(); }

  void record(void** /*event*/, const c10::Stream& /*stream*/, c10::DeviceIndex /*device*/,
              c10::EventFlag /*flag*/) const override {}
  void block(void* /*event*/, const c10::Stream& /*stream*/) const override {}
  bool queryEvent(void* /*event*/) const override { return true; }

  int gpus = settings().gpus;
};

C10_REGISTER_GUARD_IMPL(CUDA, DeviceGuard)

}  // namespace
}  // namespace cognate::simulated

namespace at {

struct CUDAHooks final : CUDAHooksInterface {
  explicit CUDAHooks(CUDAHooksArgs /*unused*/) {}

  void init() const override {}
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return deviceCount() > 0; }
  bool hasCUDA() const override { return isAvailable(); }
  bool hasPrimaryContext(DeviceIndex /*device*/) const override { return true; }
  DeviceIndex deviceCount() const override { return static_cast<DeviceIndex>(getNumGPUs()); }
  int getNumGPUs() const override { return cognate::simulated::settings().gpus; }
  DeviceIndex current_device() const override { return cognate::simulated::current_device().index(); }
  Allocator* getPinnedMemoryAllocator() const override { return cognate::simulated::pinned_allocator(); }
  const Generator& getDefaultGenerator(DeviceIndex /*device*/) const override {
    static const Generator generator = detail::createCPUGenerator();
    return generator;
  }
};

REGISTER_CUDA_HOOKS(CUDAHooks);

}  // namespace at

namespace cognate::kernels {

CudaVersions cuda_versions() { return {.runtime = 12090, .driver = 12090, .has_cudnn = true}; }
int gpu_count() { return simulated::settings().gpus; }

Gpu open_gpu(at::Device device) {
  simulated::DeviceGuard().setDevice(device);
  const simulated::Settings& card = simulated::settings();
  return {"a simulated GPU", card.capability, card.memory_bytes - simulated::reserved_bytes(), card.memory_bytes};
}

int gpu_capability(at::Device /*device*/) { return simulated::settings().capability; }
void limit_gpu_memory(at::Device /*device*/, int64_t bytes) { simulated::limit_memory(bytes); }
void release_gpu_cache() { simulated::release_cache(); }
int64_t gpu_reserved_bytes(at::Device /*device*/) { return simulated::reserved_bytes(); }
GpuStatistics take_gpu_statistics(at::Device /*device*/) { return simulated::take_statistics(); }

}  // namespace cognate::kernels
