// The part of device.h that asks CUDA itself.

#include "kernels/device.h"

#ifdef COGNATE_CUDA
#include <ATen/Context.h>
#include <ATen/cuda/CUDAContextLight.h>
#include <c10/core/AllocatorConfig.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAFunctions.h>
#endif

namespace cognate::kernels {

#ifdef COGNATE_CUDA

namespace allocator = c10::cuda::CUDACachingAllocator;

CudaVersions cuda_versions() {
  CudaVersions versions{.runtime = CUDART_VERSION, .has_cudnn = at::Context::hasCuDNN()};
  if (cudaDriverGetVersion(&versions.driver) != cudaSuccess) versions.driver = 0;
  return versions;
}

int gpu_count() { return c10::cuda::device_count(); }

Gpu open_gpu(at::Device device) {
  c10::cuda::set_device(device.index());
  at::globalContext().lazyInitDevice(at::kCUDA);
  size_t free = 0;
  size_t total = 0;
  C10_CUDA_CHECK(cudaMemGetInfo(&free, &total));
  return {at::cuda::getDeviceProperties(device.index())->name, gpu_capability(device), static_cast<int64_t>(free),
          static_cast<int64_t>(total)};
}

int gpu_capability(at::Device device) {
  const cudaDeviceProp* properties = at::cuda::getDeviceProperties(device.index());
  return 10 * properties->major + properties->minor;
}

void limit_gpu_memory(at::Device device, int64_t bytes) {
  if (std::getenv("PYTORCH_ALLOC_CONF") == nullptr && std::getenv("PYTORCH_CUDA_ALLOC_CONF") == nullptr) {
    c10::CachingAllocator::setAllocatorSettings("expandable_segments:True");
  }
  const auto total = static_cast<double>(at::cuda::getDeviceProperties(device.index())->totalGlobalMem);
  allocator::setMemoryFraction(std::min(1.0, static_cast<double>(bytes) / total), device.index());
}

void release_gpu_cache() {
  static_cast<void>(cudaGetLastError());  // a library's failed allocation would be blamed on the next kernel
  allocator::emptyCache();
}

int64_t gpu_reserved_bytes(at::Device device) {
  return allocator::getDeviceStats(device.index()).reserved_bytes.front().current;
}

GpuStatistics take_gpu_statistics(at::Device device) {
  const int64_t peak = allocator::getDeviceStats(device.index()).allocated_bytes.front().peak;
  allocator::resetPeakStats(device.index());
  return {{"peak_tensor_bytes", peak}};
}

#else

[[noreturn]] static void refuse_gpu() { throw std::logic_error("this build has no CUDA"); }

CudaVersions cuda_versions() { return {}; }
int gpu_count() { return 0; }
Gpu open_gpu(at::Device /*device*/) { refuse_gpu(); }
int gpu_capability(at::Device /*device*/) { refuse_gpu(); }
void limit_gpu_memory(at::Device /*device*/, int64_t /*bytes*/) { refuse_gpu(); }
void release_gpu_cache() { refuse_gpu(); }
int64_t gpu_reserved_bytes(at::Device /*device*/) { refuse_gpu(); }
GpuStatistics take_gpu_statistics(at::Device /*device*/) { refuse_gpu(); }

#endif

}  // namespace cognate::kernels
