#include "train/memory/memory_setup.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/error.h"
#include "base/memory.h"
#include "kernels/autocast.h"
#include "kernels/device.h"
#include "kernels/memory_pool.h"
#include "train/step/updater.h"

namespace cognate::train {
namespace {

std::string basis_of_plan(const Config& config, const Hardware& hardware, int ranks) {
  std::string basis = fmt::format("{} x {} {}", ranks, c10::DeviceTypeName(hardware.device.type()),
                                  kernels::precision_name(hardware.precision));
  Config copy = config;
  const Options table = copy.table();
  for (const char* key : {"train.memory_budget", "train.micro_batch_tokens", "train.gradient_checkpointing",
                          "train.batch_size", "train.batch_tokens", "data.max_length"}) {
    basis += fmt::format(", {} {}", key, table.at(key).value());
  }
  std::erase(basis, '"');
  return basis;
}

}  // namespace

Planner set_up_memory(Job& job, const Hardware& hardware, const distributed::Group& group, Progress& progress) {
  const Config& config = job.config;
  const std::vector<int64_t> precisions = group.gather(static_cast<int64_t>(hardware.precision));
  if (std::ranges::min(precisions) != std::ranges::max(precisions)) {
    throw InputError("the ranks' GPUs would pick different precisions; set train.precision");
  }
  MemoryEstimate estimate = estimate_memory(job, hardware, group.size());
  estimate.base = std::ranges::max(group.gather(estimate.base));
  estimate.set_up = progress.step > 0 ? 0 : std::ranges::max(group.gather(estimate.set_up));
  const int64_t budget = std::ranges::min(group.gather(find_budget(config, hardware, group.local_size())));
  const Planner planner(estimate, budget, config.train.micro_batch_tokens, config.train.gradient_checkpointing);

  const std::string basis = basis_of_plan(config, hardware, group.size());
  if (basis != progress.plan_basis || !planner.fits(progress.plan)) progress.plan = planner.fastest();
  progress.plan_basis = basis;
  const MemoryPlan& plan = progress.plan;
  spdlog::info("memory: about {} of {}{}, in {}", describe_bytes(estimate.peak(plan)), describe_bytes(budget),
               config.train.memory_budget ? "" : " free", describe_plan(plan));
  if (estimate.peak(plan) > hardware.available_bytes) {
    spdlog::warn("only {} is free; if the run fails, lower train.memory_budget or set it to auto",
                 describe_bytes(hardware.available_bytes));
  }

  release_freed_memory();
  if (hardware.device.is_cuda()) {
    kernels::limit_gpu_memory(hardware.device, budget - estimate.base);
  } else {
    kernels::set_pool_size(estimate.tensors(plan));
  }
  job.model.set_compute({hardware.device, hardware.precision, plan.micro_batch_tokens, plan.recomputed_layers});
  nn::move_to(job.task->state(), hardware.device);
  return planner;
}

}  // namespace cognate::train
