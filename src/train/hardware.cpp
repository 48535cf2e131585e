#include "train/hardware.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <c10/core/thread_pool.h>
#include <sched.h>

#include <algorithm>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "kernels/autocast.h"
#include "kernels/device.h"

namespace cognate::train {
namespace {

using kernels::kAmpere;
using kernels::kVolta;
constexpr int64_t kCudaContextBytes = 300'000'000;

/// This rank's share of the processors that it may use, of which at most `most` count.
int64_t share_of(int64_t most, const distributed::Group& group) {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof allowed, &allowed);
  const std::string own =
      distributed::Group::host_name() + std::string(reinterpret_cast<const char*>(&allowed), sizeof allowed);
  return std::max<int64_t>(1,
                           std::min<int64_t>(CPU_COUNT(&allowed), most) / std::ranges::count(group.gather(own), own));
}

bool wants_gpu(const Config& config) {
  return config.run.device == "cuda" || (config.run.device == "auto" && kernels::gpu_count() > 0);
}

/// A `capability` of 0 is the CPU.
at::ScalarType choose_precision(const Config& config, int capability) {
  if (const auto named = kernels::precision_named(config.train.precision)) return *named;
  if (capability >= kVolta && (capability < kAmpere || config.model.family().is_recurrent)) return at::kHalf;
  if (config.train.loss_scale || config.train.loss_scale_window) {
    throw InputError(
        "train.loss_scale and train.loss_scale_window are for fp16, which train.precision does not pick here; "
        "set it to fp16, or them to auto");
  }
  return capability < kVolta ? at::kFloat : at::kBFloat16;
}

}  // namespace

int count_ranks(const Config& config) {
  const int gpus = wants_gpu(config) ? kernels::gpu_count() : 0;
  const auto ranks = static_cast<int>(config.run.ranks.value_or(std::max(1, gpus)));
  if (gpus > 0 && ranks > gpus) {
    throw InputError("run.ranks is {}, but each rank needs a GPU and there are {}; use auto", ranks, gpus);
  }
  return ranks;
}

Hardware open_hardware(const Config& config, int local_rank) {
  if (config.run.attention != "auto" && (!wants_gpu(config) || config.model.family().is_recurrent)) {
    throw InputError("run.attention picks a GPU's attention kernel, and this run uses none; set it to auto");
  }
  if (!wants_gpu(config)) {
    const auto idle = static_cast<int64_t>(resident_bytes());
    return {.precision = choose_precision(config, 0), .available_bytes = available_bytes() + idle, .idle_bytes = idle};
  }
  const int gpus = kernels::gpu_count();
  if (gpus == 0) {
    throw InputError("run.device is cuda, but {}, or add --set run.device=cpu",
                     kernels::built_with_cuda() ? "no GPU was found; `cognate doctor` says why"
                                                : "this build has no CUDA; build with `scripts/build --cuda`");
  }
  // A launcher may show each rank its own GPU alone.
  if (local_rank >= gpus && (gpus > 1 || std::getenv("CUDA_VISIBLE_DEVICES") == nullptr)) {
    throw InputError("this host has {}, but more ranks; start one rank for each GPU", counted(gpus, "GPU"));
  }
  const at::Device device(at::kCUDA, static_cast<at::DeviceIndex>(local_rank % gpus));
  const kernels::Gpu gpu = kernels::open_gpu(device);
  const at::ScalarType precision = choose_precision(config, gpu.capability);
  if (std::ranges::count(kernels::gpu_precisions(gpu.capability), precision) == 0) {
    throw InputError("train.precision is {}, which {} does not have; use fp16 or auto", config.train.precision,
                     gpu.name);
  }
  at::globalContext().setSDPUseFlash(config.run.attention == "auto");
  if (precision == at::kFloat) at::globalContext().setAllowTF32CuDNN(false);
  return {device, gpu.name, precision, gpu.free_bytes + kCudaContextBytes, kCudaContextBytes, gpu.capability};
}

Hardware assume_hardware(const Config& config) {
  if (!wants_gpu(config) || kernels::gpu_count() > 0) return open_hardware(config, 0);
  if (!config.train.memory_budget) {
    throw InputError("no GPU is here to ask; give the card's size, as in --set train.memory_budget=11GB");
  }
  return {at::Device(at::kCUDA, 0),
          "a GPU that is not present",
          choose_precision(config, kVolta),
          0,
          kCudaContextBytes,
          kVolta};
}

int64_t share_of_processors(const distributed::Group& group) { return share_of(CPU_SETSIZE, group); }

int64_t share_of_cores(const distributed::Group& group) {
  if (group.size() == 1) return at::get_num_threads();
  // OMP_NUM_THREADS is no guide here: torchrun sets it to 1.
  return share_of(static_cast<int64_t>(c10::TaskThreadPoolBase::defaultNumThreads()), group);
}

int64_t memory_in_use(at::Device device) {
  return device.is_cuda() ? kernels::gpu_reserved_bytes(device) : static_cast<int64_t>(resident_bytes());
}

}  // namespace cognate::train
