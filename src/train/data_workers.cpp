#include "train/data_workers.h"

#include <algorithm>
#include <cmath>

#include "data/sampling/loader.h"

namespace cognate::train {

DataWorkers size_data_workers(const Config& config, at::Device device, int64_t processors, double examples) {
  constexpr int64_t kFewest = 2;  // on the CPU the cores are the compute threads', and a step is long
  constexpr int64_t kMost = 32;
  constexpr int64_t kLaunchingThreads = 2;  // the forward pass's and autograd's
  constexpr int64_t kBatchesAhead = 8;      // one slow example can take as long as several of a GPU's steps
  constexpr int64_t kUsualAhead = data::LoaderOptions::kUsualAhead;
  if (!device.is_cuda()) return {config.data.workers.value_or(kFewest), kUsualAhead};
  return {config.data.workers.value_or(std::clamp(processors - kLaunchingThreads, kFewest, kMost)),
          std::max<int64_t>(kUsualAhead, kBatchesAhead * std::llround(examples))};
}

}  // namespace cognate::train
