#include "train/job.h"

#include <spdlog/spdlog.h>

#include "base/memory.h"
#include "formats/load_model.h"
#include "formats/model_folder.h"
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

tokenize::Tokenizer find_tokenizer(const Config& config, const std::optional<fs::path>& checkpoint,
                                   const data::RecordStore& store, const distributed::Group& group) {
  if (checkpoint) return formats::read_description(*checkpoint).tokenizer;
  if (!config.init.empty()) return formats::read_description(formats::locate_model(config.init)).tokenizer;
  if (!config.data.tokenizer.empty()) return tokenize::Tokenizer::load(config.data.tokenizer);
  std::string trained = group.leads() ? train_tokenizer(config, store).serialized() : "";
  release_freed_memory();
  return {group.broadcast(trained), "the new tokenizer"};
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
      model({config.model, find_tokenizer(config, checkpoint, store, group), config.data.max_length}),
      task(tasks::make_objective(config.objective, model, tasks::Pairs(model, config.data, config.augment, store))),
      lengths(store, prepare(), config.data.max_length),
      batching(order, lengths, {config.train.batch_size.value_or(0), config.train.batch_tokens.value_or(0)}) {}

void Job::initialize(const distributed::Group& group) {
  const Random random = Random(config.run.seed).with("weights");
  if (config.init.empty()) {
    model.encoder().initialize(random);
  } else {
    formats::read_weights(formats::locate_model(config.init), model.encoder());
  }
  task->initialize(random);
  // The same draws may round differently on another kind of CPU.
  for (const auto& entry : model.modules()) {
    for (const at::Tensor& parameter : entry.second->parameters()) group.broadcast(parameter);
  }
}

Length Job::length(const Progress& start) const {
  if (config.train.steps) return {*config.train.steps, UINT64_MAX};
  const int64_t epochs = *config.train.epochs;
  return {start.step + batching.steps_to_finish(epochs, start.cursor), epochs * order.store().wait_for(UINT64_MAX)};
}

}  // namespace cognate::train
