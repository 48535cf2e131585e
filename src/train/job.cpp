#include "train/job.h"

#include <spdlog/spdlog.h>

#include "base/error.h"
#include "base/memory.h"
#include "train/initial_model.h"

namespace cognate::train {
namespace {

std::vector<data::Record> read_held_out(const Config& config) {
  std::vector<data::Record> records = config.data.read_held_out(config.validation.examples);
  if (records.size() >= 2) {
    spdlog::info("{} {} held-out examples",
                 config.task_kind().empty() ? "retrieval is scored on pairs from" : "the task is scored on",
                 records.size());
    return records;
  }
  if (!config.data.valid.empty() || config.data.valid_fraction > 0) {
    spdlog::warn("fewer than 2 examples are held out, so {} is not scored; hold out more",
                 config.task_kind().empty() ? "retrieval" : "the task");
  }
  return {};
}

std::unique_ptr<tasks::Task> make_task(const Config& config, models::Model& model, const data::RecordStore& store) {
  if (config.task_kind().empty()) {
    return tasks::make_objective(config.objective, model, tasks::Pairs(model, config.data, config.augment, store));
  }
  auto task = config.task_spec()->make({config.task, config.objective, config.data, config.augment, store, model});
  release_freed_memory();
  return task;
}

}  // namespace

Job::Job(const Config& settings, const std::optional<fs::path>& checkpoint, const data::RecordStore& store,
         const distributed::Group& group)
    : config(settings),
      order(store, config.run.seed, config.data.shuffle,
            /*read_through=*/config.task_spec() != nullptr && config.task_spec()->shuffles_whole_corpus),
      held_out(read_held_out(config)),
      model(describe_model(config, checkpoint, store, group)),
      task(make_task(config, model, store)),
      lengths(store, prepare(), config.data.max_length),
      batching(order, lengths, {config.train.batch_size.value_or(0), config.train.batch_tokens.value_or(0)}) {}

void Job::initialize(const distributed::Group& group) {
  fill_model(config, model, *task);
  // The same draws may round differently on another kind of CPU.
  for (const auto& entry : model.modules()) {
    for (const at::Tensor& parameter : entry.second->parameters()) group.broadcast(parameter);
  }
}

void Job::check() const {
  if (const int64_t least = task->needs().least_examples; batching.examples_per_step() < static_cast<double>(least)) {
    throw InputError("{} is {}, which needs {} or more examples in a step; raise train.{}",
                     config.task.kind.empty() ? "objective.kind" : "task.kind",
                     config.task.kind.empty() ? config.objective.kind : config.task.kind, least,
                     config.train.batch_tokens ? "batch_tokens" : "batch_size");
  }
  if (config.validation.patience > 0 && held_out.empty()) {
    throw InputError(
        "validation.patience needs held-out examples, and none was found; give more, or raise data.valid_fraction");
  }
}

uint64_t Job::held_out_digest() const {
  uint64_t digest = 0;
  for (const data::Record& record : held_out) {
    digest = Random::mix(digest ^ record.programs_hash());
    if (config.task.kind.empty()) continue;
    for (const char* field : {"label", "labels", "name", "docstring"}) {
      for (const std::string& value : record.values(field)) digest = hash_bytes(value, digest);
    }
  }
  return digest;
}

Length Job::length(const Progress& start) const {
  if (config.train.steps) return {*config.train.steps, UINT64_MAX};
  const int64_t epochs = *config.train.epochs;
  return {start.step + batching.steps_to_finish(epochs, start.cursor), epochs * order.store().wait_for(UINT64_MAX)};
}

}  // namespace cognate::train
