#include "train/job.h"

#include <spdlog/spdlog.h>

#include "base/memory.h"
#include "formats/load_model.h"
#include "formats/model_folder.h"
#include "models/mlm_head.h"
#include "tokenize/trainer.h"

namespace cognate::train {
namespace {

/// From the first examples of the run, which need no more of the corpus than its first step does.
tokenize::Tokenizer train_tokenizer(const Config& config, const data::RecordStore& store) {
  const uint64_t count = store.wait_for(data::ExampleOrder::kFirstWindow);
  spdlog::info("training a tokenizer on {} examples", count);
  tokenize::TokenizerTrainer trainer(config.data.vocab_size.value_or(tokenize::kDefaultVocabSize));
  for (uint64_t id = 0; id < count; ++id) {
    const data::Record record = store.at(id);
    for (const std::string& program : record.programs()) trainer.add(program);
  }
  return trainer.train();
}

tokenize::Tokenizer find_tokenizer(const Config& config, const data::RecordStore& store,
                                   const distributed::Group& group) {
  if (!config.data.tokenizer.empty()) return formats::load_tokenizer(config.data.tokenizer);
  std::string trained = group.leads() ? train_tokenizer(config, store).serialized() : "";
  release_freed_memory();
  return {group.broadcast(trained), "the new tokenizer"};
}

models::Description describe_model(const Config& config, const std::optional<fs::path>& checkpoint,
                                   const data::RecordStore& store, const distributed::Group& group) {
  if (!checkpoint && !config.initial)
    return {config.model, find_tokenizer(config, store, group), config.data.max_length};
  const models::Description stored =
      checkpoint ? formats::open_model_folder(*checkpoint).description() : config.initial->description();
  return {config.model, stored.tokenizer, config.data.max_length, stored.vocab_size};
}

/// The encoder, and a masked-language head if both have one.
void read_initial_weights(const formats::StoredModel& initial, const models::Model& model, tasks::Task& task,
                          const Random& random) {
  formats::WeightReader reader(initial);
  model.encoder().initialize(random, "project_layer");
  reader.read(models::Model::kMainModule, model.encoder());
  task.initialize(random);
  if (const auto head = model.modules().find(models::MlmHead::kName); head != model.modules().end()) {
    initial.modules.contains(head->first) ? reader.read(head->first, *head->second) : reader.note_fresh(head->first);
  }
  reader.log_report();
}

std::vector<data::Record> read_held_out(const Config& config) {
  std::vector<data::Record> records = config.data.read_held_out(config.validation.examples);
  if (records.size() >= 2) {
    spdlog::info("retrieval is scored on pairs from {} held-out examples", records.size());
    return records;
  }
  if (!config.data.valid.empty() || config.data.valid_fraction > 0) {
    spdlog::warn("fewer than 2 examples are held out, so retrieval is not scored; hold out more");
  }
  return {};
}

}  // namespace

Job::Job(const Config& settings, const std::optional<fs::path>& checkpoint, const data::RecordStore& store,
         const distributed::Group& group)
    : config(settings),
      order(store, config.run.seed, config.data.shuffle),
      held_out(read_held_out(config)),
      model(describe_model(config, checkpoint, store, group)),
      task(tasks::make_objective(config.objective, model, tasks::Pairs(model, config.data, config.augment, store))),
      lengths(store, prepare(), config.data.max_length),
      batching(order, lengths, {config.train.batch_size.value_or(0), config.train.batch_tokens.value_or(0)}) {}

void Job::initialize(const distributed::Group& group) {
  const Random random = Random(config.run.seed).with("weights");
  if (config.initial) {
    read_initial_weights(*config.initial, model, *task, random);
  } else {
    model.encoder().initialize(random);
    task->initialize(random);
  }
  // The same draws may round differently on another kind of CPU.
  for (const auto& entry : model.modules()) {
    for (const at::Tensor& parameter : entry.second->parameters()) group.broadcast(parameter);
  }
}

void Job::check() const {
  if (const int64_t least = task->needs().least_examples; batching.examples_per_step() < static_cast<double>(least)) {
    throw InputError("objective.kind is {}, which needs {} or more examples in a step; raise train.{}",
                     config.objective.kind, least, config.train.batch_tokens ? "batch_tokens" : "batch_size");
  }
  if (config.validation.patience > 0 && held_out.empty()) {
    throw InputError("validation.patience needs held-out examples; set data.valid or data.valid_fraction");
  }
}

Length Job::length(const Progress& start) const {
  if (config.train.steps) return {*config.train.steps, UINT64_MAX};
  const int64_t epochs = *config.train.epochs;
  return {start.step + batching.steps_to_finish(epochs, start.cursor), epochs * order.store().wait_for(UINT64_MAX)};
}

}  // namespace cognate::train
