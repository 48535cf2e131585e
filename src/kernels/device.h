#pragma once

// What the rest of Cognate knows of GPUs.

#include <ATen/core/Tensor.h>

#include <map>
#include <string>
#include <vector>

namespace cognate::kernels {

// Compute capabilities.
constexpr int kVolta = 70;   // the first with tensor cores, for fp16
constexpr int kAmpere = 80;  // the first with bf16 and flash attention

/// As CUDA writes them: 12090 for 12.9.
struct CudaVersions {
  int runtime = 0;  // 0 in a build without CUDA
  int driver = 0;   // the newest CUDA that the driver runs; 0 without one
  bool has_cudnn = false;
};
CudaVersions cuda_versions();
inline bool built_with_cuda() { return cuda_versions().runtime > 0; }
/// "12.9"
std::string describe_cuda_version(int version);
/// "12.9, with cuDNN", or "none".
std::string describe_cuda();
/// Zero in a build without CUDA, and on a machine without a driver.
int gpu_count();

struct Gpu {
  std::string name;
  int capability;  // 75 for 7.5
  int64_t free_bytes;
  int64_t total_bytes;
};

/// Makes it this thread's current GPU.
Gpu open_gpu(at::Device device);
int gpu_capability(at::Device device);
/// The types that a card of this capability can multiply in.
std::vector<at::ScalarType> gpu_precisions(int capability);

/// Beyond this, LibTorch's allocator throws c10::OutOfMemoryError. Shapes change every step, so gaps between blocks
/// could reach the limit early; unless the user has configured the allocator, it is therefore given expandable
/// segments.
void limit_gpu_memory(at::Device device, int64_t bytes);
/// Gives unused memory back to the driver.
void release_gpu_cache();
/// What LibTorch's allocator holds, in use or not.
int64_t gpu_reserved_bytes(at::Device device);

using GpuStatistics = std::map<std::string, int64_t>;
/// What the device has counted since the last call, by the names that the figures have in metrics.jsonl.
GpuStatistics take_gpu_statistics(at::Device device);

/// Whether it is the allocator's error, or that of a CUDA library which found no memory for itself.
bool is_out_of_memory(const c10::Error& error);

/// Copies a host tensor through pinned memory, without waiting for the device.
at::Tensor upload(const at::Tensor& tensor, at::Device device);
/// Returns once the device has done all that this thread's stream holds.
void wait_for_device(at::Device device);

}  // namespace cognate::kernels
