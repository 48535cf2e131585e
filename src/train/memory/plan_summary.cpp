#include "train/memory/plan_summary.h"

#include "kernels/autocast.h"
#include "train/config/length_defaults.h"
#include "train/memory/estimate.h"
#include "train/memory/reading_limit.h"
#include "train/shared_corpus.h"

namespace cognate::train {

formats::Json summarize_plan(Config config) {
  const Hardware hardware = assume_hardware(config);
  const distributed::Group alone;
  const int ranks = config.run.ranks ? static_cast<int>(*config.run.ranks) : count_ranks(config);
  config.run.threads = config.run.threads.value_or(std::max<int64_t>(1, share_of_cores(alone) / ranks));
  config.data.check_pipes(1);
  config.data.memory_room = reading_memory_limit(config, hardware, ranks);
  const auto store = open_shared_corpus(config.data, std::nullopt, alone);
  fit_task_to_run(config, *store);
  const Job job(config, std::nullopt, *store, alone);

  job.check();
  const MemoryEstimate estimate = estimate_memory(job, hardware, ranks);
  const int64_t budget = find_budget(config, hardware, ranks);
  const MemoryPlan plan =
      Planner(estimate, budget, config.train.micro_batch_tokens, config.train.gradient_checkpointing).fastest();
  const int64_t steps = job.length({}).steps;
  const double steps_per_epoch = job.batching.steps_per_epoch();
  const uint64_t examples = store->wait_for(UINT64_MAX);
  return {{"device", hardware.name},
          {"ranks", ranks},
          {"precision", kernels::precision_name(hardware.precision)},
          {"parameters", job.model.encoder().parameter_count()},
          {"weights_bytes", estimate.weights},
          {"gradients_bytes", estimate.gradients},
          {"optimizer_bytes", estimate.optimizer},
          {"queue_bytes", estimate.queue},
          {"activations_bytes", estimate.activations(plan)},
          {"other_bytes", estimate.peak(plan) - estimate.tensors(plan)},
          {"peak_bytes", estimate.peak(plan)},
          {"budget_bytes", budget},
          {"micro_batch_tokens", plan.micro_batch_tokens},
          {"checkpointed_layers", plan.recomputed_layers},
          {"examples", examples},
          {"examples_per_step", static_cast<double>(examples) / steps_per_epoch},
          {"steps_per_epoch", steps_per_epoch},
          {"steps", steps},
          {"epochs", config.train.epochs ? static_cast<double>(*config.train.epochs)
                                         : static_cast<double>(steps) / steps_per_epoch}};
}

}  // namespace cognate::train
