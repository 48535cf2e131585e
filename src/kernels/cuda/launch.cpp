#include "kernels/cuda/launch.h"

#ifdef COGNATE_CUDA

#include <c10/cuda/CUDAGuard.h>
#include <c10/util/ScopeExit.h>
#include <cuda.h>
#include <nvrtc.h>
#include <spdlog/fmt/fmt.h>

#include <array>
#include <map>
#include <mutex>

#include "kernels/cuda/arguments.h"
#include "kernels/device.h"

namespace cognate::kernels::cuda {
namespace {

constexpr int kWarpsInBlock = 4;

constexpr std::array kHeaderNames{"cstdint", "kernels/mask.h", "kernels/cuda/arguments.h", "primitives.cuh",
                                  "kernels.h"};
constexpr std::array kHeaderTexts{
    "#pragma once\nusing uint32_t = unsigned; using int64_t = long; using uint64_t = unsigned long;",
#include "mask.h.inc"
    ,
#include "arguments.h.inc"
    ,
#include "primitives.cuh.inc"
    ,
#include "kernels.h.inc"
};

/// "cognate_Norm", which is what a profile shows.
std::string entry_name(const Variant& variant) {
  return fmt::format("cognate_{}", variant.arguments.substr(0, variant.arguments.rfind("Arguments")));
}

std::string source_of(const Variant& variant) {
  return fmt::format(R"(
      #include "primitives.cuh"
      #include "kernels.h"
      using namespace cognate::kernels::cuda;
      extern "C" __global__ __launch_bounds__({}) void {}(const {} given) {{ Kernels<{}, {}, {}>::run(given); }})",
                     kWarpsInBlock * kWarpSize, entry_name(variant), variant.arguments, c10::toString(variant.type),
                     variant.pack_size, variant.widest);
}

/// The driver is not linked, so that the program starts on a host without one.
template <typename Function>
Function* driver_function(const char* name) {
  constexpr unsigned kInterfaceVersion = 12000;
  void* found = nullptr;
  C10_CUDA_CHECK(cudaGetDriverEntryPointByVersion(name, &found, kInterfaceVersion, cudaEnableDefault));
  TORCH_CHECK(found != nullptr, "the driver has no ", name, "; update it");
  return reinterpret_cast<Function*>(found);
}

void check(CUresult result, const Variant& variant) {
  if (result == CUDA_SUCCESS) return;
  const char* reason = "unknown";
  driver_function<decltype(cuGetErrorString)>("cuGetErrorString")(result, &reason);
  TORCH_CHECK(false, "CUDA error: ", reason, ", in the kernel ", entry_name(variant));
}

CUfunction loaded_kernel(at::Device device, const Variant& variant) {
  static std::mutex mutex;
  static std::map<std::pair<at::DeviceIndex, Variant>, CUfunction> loaded;
  const std::scoped_lock lock(mutex);
  CUfunction& function = loaded[{device.index(), variant}];
  if (function != nullptr) return function;
  CUmodule module = nullptr;
  const std::string code = compile(variant, gpu_capability(device));
  check(driver_function<decltype(cuModuleLoadData)>("cuModuleLoadData")(&module, code.data()), variant);
  check(driver_function<decltype(cuModuleGetFunction)>("cuModuleGetFunction")(&function, module,
                                                                              entry_name(variant).c_str()),
        variant);
  return function;
}

}  // namespace

std::string compile(const Variant& variant, int capability) {
  nvrtcProgram program = nullptr;
  nvrtcResult result = nvrtcCreateProgram(&program, source_of(variant).c_str(), "cognate.cu", kHeaderNames.size(),
                                          kHeaderTexts.data(), kHeaderNames.data());
  TORCH_CHECK(result == NVRTC_SUCCESS, "NVRTC cannot start: ", nvrtcGetErrorString(result));
  const auto destroy = c10::make_scope_exit([&] { nvrtcDestroyProgram(&program); });
  const std::string architecture = fmt::format("--gpu-architecture=sm_{}", capability);
  const std::array options{architecture.c_str(), "--std=c++17", "--device-as-default-execution-space"};
  result = nvrtcCompileProgram(program, options.size(), options.data());
  const auto fetch = [&](const auto& get_size, const auto& get) {
    size_t size = 0;
    get_size(program, &size);
    std::string bytes(size, '\0');
    get(program, bytes.data());
    return bytes;
  };
  TORCH_CHECK(result == NVRTC_SUCCESS, "NVRTC cannot compile ", entry_name(variant), " for sm_", capability,
              "; use a build whose CUDA supports this card. ",
              fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str());
  return fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN);
}

void launch(at::Device device, const Variant& variant, int64_t warps, const void* arguments) {
  if (warps == 0) return;
  static auto* const launch_kernel = driver_function<decltype(cuLaunchKernel)>("cuLaunchKernel");
  const c10::cuda::CUDAGuard guard(device);
  C10_CUDA_CHECK(cudaSetDevice(device.index()));  // autograd's thread may have no context yet
  void* pointer = const_cast<void*>(arguments);
  check(launch_kernel(loaded_kernel(device, variant), (warps + kWarpsInBlock - 1) / kWarpsInBlock, 1, 1,
                      kWarpsInBlock * kWarpSize, 1, 1, /*sharedMemBytes=*/0, c10::cuda::getCurrentCUDAStream(),
                      &pointer, nullptr),
        variant);
}

}  // namespace cognate::kernels::cuda

#else

#include <stdexcept>

namespace cognate::kernels::cuda {

void launch(at::Device /*device*/, const Variant& /*variant*/, int64_t /*warps*/, const void* /*arguments*/) {
  throw std::logic_error("this build has no CUDA");
}

}  // namespace cognate::kernels::cuda

#endif
