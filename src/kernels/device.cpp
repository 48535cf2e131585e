#include "kernels/device.h"

#include <ATen/ATen.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace cognate::kernels {

std::string describe_cuda_version(int version) { return c10::str(version / 1000, ".", version % 1000 / 10); }

std::string describe_cuda() {
  const CudaVersions versions = cuda_versions();
  if (versions.runtime == 0) return "none";
  return describe_cuda_version(versions.runtime) + (versions.has_cudnn ? ", with cuDNN" : "");
}

std::vector<at::ScalarType> gpu_precisions(int capability) {
  if (capability < kAmpere) return {at::kFloat, at::kHalf};
  return {at::kFloat, at::kHalf, at::kBFloat16};
}

bool is_out_of_memory(const c10::Error& error) {
  // The last is the allocator's where it cannot ask NVML who holds the memory, as on a part of a card.
  constexpr std::array kSigns{"CUDA error: out of memory", "_STATUS_ALLOC_FAILED", "_DEVICE_ALLOCATION_FAILED",
                              "NVML_SUCCESS == r INTERNAL ASSERT FAILED"};
  return dynamic_cast<const c10::OutOfMemoryError*>(&error) != nullptr ||
         std::ranges::any_of(kSigns, [&](const char* sign) { return error.msg().find(sign) != std::string::npos; });
}

at::Tensor upload(const at::Tensor& tensor, at::Device device) {
  if (!device.is_cuda() || tensor.numel() == 0) return tensor.to(device);
  // LibTorch's own copy would wake the OpenMP threads, which then spin on the data workers' cores.
  const at::Tensor pinned = at::empty(tensor.sizes(), tensor.options().pinned_memory(true));
  std::memcpy(pinned.data_ptr(), tensor.contiguous().const_data_ptr(), pinned.nbytes());
  return pinned.to(device, tensor.scalar_type(), /*non_blocking=*/true);
}

void wait_for_device(at::Device device) {
  if (!device.is_cuda()) return;
  const c10::Stream stream = c10::impl::VirtualGuardImpl(device.type()).getStream(device);
  if (!stream.query()) stream.synchronize();
}

}  // namespace cognate::kernels
