#include "train/config/length_defaults.h"

#include <algorithm>

namespace cognate::train {
namespace {

int64_t examples_in_run(const Config& config, const data::RecordStore& store) {
  const TrainOptions& train = config.train;
  if (train.epochs) return *train.epochs * static_cast<int64_t>(store.wait_for(UINT64_MAX));
  // Each of an example's two views is taken to be half as long as it may be.
  return *train.steps * (train.batch_size ? *train.batch_size : 1 + *train.batch_tokens / config.data.max_length);
}

}  // namespace

void fit_task_to_run(Config& config, const data::RecordStore& store) {
  if (config.spec().fit_to_run == nullptr) return;
  config.spec().fit_to_run(config.task, [&] { return examples_in_run(config, store); });
}

void choose_warm_up(Config& config, int64_t steps) {
  constexpr int64_t kLongRunWarmUp = 5'000;
  constexpr int64_t kRunOverWarmUp = 5;
  if (config.optimizer.warmup_steps) return;
  const bool continues_long_run = !config.resume_from.empty();
  config.optimizer.warmup_steps =
      continues_long_run ? kLongRunWarmUp : std::min(kLongRunWarmUp, steps / kRunOverWarmUp);
}

}  // namespace cognate::train
