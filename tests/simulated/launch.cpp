// In place of kernels/cuda/launch.cpp: the source of Cognate's own kernels, compiled for the host. A warp is one
// thread.

#include "kernels/cuda/launch.h"

#include <ATen/Parallel.h>

#include <cmath>

#include "simulated/card.h"

#define COGNATE_UNROLL

namespace cognate::kernels::cuda {
namespace {

constexpr int kLanes = 1;
thread_local int64_t running_warp = 0;

int lane_index() { return 0; }
int64_t warp_index() { return running_warp; }
float warp_sum(float value) { return value; }
float square_root(float value) { return std::sqrt(value); }

template <typename T>
T* address(T* pointer) {
  const auto bits = reinterpret_cast<uintptr_t>(pointer);
  TORCH_CHECK((bits & simulated::kDeviceBit) != 0, "CUDA error: an illegal memory access was encountered");
  TORCH_CHECK(bits % alignof(T) == 0, "CUDA error: misaligned address");
  return reinterpret_cast<T*>(bits & ~simulated::kDeviceBit);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace
}  // namespace cognate::kernels::cuda

#include "kernels/cuda/kernels.h"

namespace cognate::kernels::cuda {
namespace {

constexpr int kWidestNorm = 8192;

struct Launch {
  const Variant& variant;
  int64_t warps;
  const void* arguments;

  template <typename Arguments, typename Element, int PackSize>
  bool run_as(at::ScalarType type) const {
    if (variant.type != type || variant.pack_size != PackSize) return false;
    constexpr int64_t kWarpsInTask = 256;
    at::parallel_for(0, warps, kWarpsInTask, [&](int64_t first, int64_t end) {
      for (running_warp = first; running_warp < end; ++running_warp) {
        Kernels<Element, PackSize, kWidestNorm>::run(*static_cast<const Arguments*>(arguments));
      }
    });
    return true;
  }

  template <typename Arguments, int... PackSizes>
  bool run() const {
    if (variant.arguments != Arguments::kName) return false;
    if constexpr (requires(Arguments given) { given.normal; }) {
      const int64_t width = static_cast<const Arguments*>(arguments)->width;
      TORCH_CHECK(width <= variant.widest && width <= kWidestNorm, "a row of ", width, " is too wide");
    }
    return ((run_as<Arguments, float, PackSizes>(at::kFloat) || run_as<Arguments, c10::Half, PackSizes>(at::kHalf) ||
             run_as<Arguments, c10::BFloat16, PackSizes>(at::kBFloat16)) ||
            ...);
  }
};

}  // namespace

void launch(at::Device device, const Variant& variant, int64_t warps, const void* arguments) {
  TORCH_CHECK(device.is_cuda(), "a kernel was launched on ", device);
  TORCH_CHECK(variant.type != at::kBFloat16 || simulated::settings().capability >= kAmpere, "this card has no bf16");
  simulated::count_operation();
  const Launch call{variant, warps, arguments};
  const bool known = call.run<DropoutArguments, 1, 8>() || call.run<ReluBackwardArguments, 1, 8>() ||
                     call.run<NormArguments, 1, 4>() || call.run<NormBackwardArguments, 1, 4>() ||
                     call.run<MeanArguments, 1>();
  TORCH_CHECK(known, "the kernel for ", variant.arguments, " in packs of ", variant.pack_size, " is not listed here");
}

}  // namespace cognate::kernels::cuda
