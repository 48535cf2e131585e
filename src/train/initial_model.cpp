#include "train/initial_model.h"

#include <spdlog/spdlog.h>

#include "base/memory.h"
#include "base/text.h"
#include "formats/adapted_model.h"
#include "formats/load_model.h"
#include "models/decoders/decoder.h"
#include "tasks/task_model.h"
#include "tokenize/names_alike.h"
#include "tokenize/split_names.h"
#include "tokenize/trainer.h"
#include "train/memory/reading_limit.h"

namespace cognate::train {
namespace {

/// From the first examples of the run, which need no more of the corpus than its first step does.
tokenize::Tokenizer train_tokenizer(const Config& config, const data::RecordStore& store) {
  const uint64_t count = store.wait_for(data::ExampleOrder::kFirstWindow);
  tokenize::TokenizerTrainer trainer(config.data.vocab_size.value_or(tokenize::kDefaultVocabSize),
                                     config.data.names_alike   ? tokenize::kNamesAlike
                                     : config.data.split_names ? tokenize::kSplitNames
                                                               : "");
  for (uint64_t id = 0; id < count; ++id) {
    const data::Record record = store.at(id);
    for (const std::string& program : record.programs()) trainer.add(program);
    if (!config.task.kind.empty()) trainer.add(record.text("docstring"));
    trainer.add(record.text("target"));
  }
  check_room_for_tokenizer(trainer.training_bytes(), config, store);
  spdlog::info("training a tokenizer on {}", counted(static_cast<int64_t>(count), "example"));
  return trainer.train();
}

tokenize::Tokenizer find_tokenizer(const Config& config, const data::RecordStore& store,
                                   const distributed::Group& group) {
  if (!config.data.tokenizer.empty()) return formats::load_tokenizer(config.data.tokenizer);
  std::string trained = group.leads() ? train_tokenizer(config, store).serialized() : "";
  release_freed_memory();
  return {group.broadcast(trained), "the new tokenizer"};
}

tokenize::Tokenizer as_configured(const tokenize::Tokenizer& tokenizer, const data::DataOptions& data) {
  const tokenize::Tokenizer split = data.split_names ? tokenizer.with_split_names() : tokenizer;
  return data.keep_comments ? split.with_comments() : split;
}

models::TaskShape shape_for_new_run(const Config& config, const data::RecordStore& store) {
  const tasks::TaskSpec& spec = config.spec();
  models::TaskShape shape;
  if (spec.leaves_plain_encoder()) return shape;
  shape.kind = spec.name;
  if (spec.compares_vectors && config.task.freeze_encoder) shape.pooling = models::kProjection;
  if (spec.heads == nullptr) return shape;
  spec.heads->describe(shape,
                       {config.task, config.model, store, config.initial ? config.initial->task : models::TaskShape()});
  if (!shape.has_head()) throw std::logic_error("Heads::describe must write a key");
  return shape;
}

}  // namespace

models::Description describe_model(const Config& config, const std::optional<fs::path>& checkpoint,
                                   const data::RecordStore& store, const distributed::Group& group) {
  if (!checkpoint && !config.initial) {
    return {config.model, as_configured(find_tokenizer(config, store, group), config.data), config.data.max_length, 0,
            shape_for_new_run(config, store)};
  }
  const formats::StoredModel stored = checkpoint ? formats::open_checkpoint(*checkpoint) : *config.initial;
  models::TaskShape shape = checkpoint ? stored.task : shape_for_new_run(config, store);
  if (checkpoint && config.spec().heads) config.spec().heads->update_on_resume(shape, config.task);
  models::Description description = stored.description();
  description.options = config.model;
  if (config.data.split_names && description.tokenizer.normalization() != tokenize::kSplitNames) {
    spdlog::warn(
        "data.split_names changes how the model in init reads text, which it must then learn; set it to false to keep "
        "its tokenizer as it is");
  }
  description.tokenizer = as_configured(description.tokenizer, config.data);
  description.max_length = config.data.max_length;
  description.task = std::move(shape);
  if (config.model.lora.is_on() && !checkpoint) description.base = formats::describe_base(stored);
  return description;
}

bool has_fresh_head(const Config& config, const models::Model& model) {
  const models::TaskShape& ours = model.description().task;
  if (!ours.has_head()) return false;
  if (!config.initial || !config.initial->task_problem.empty()) return true;
  return !config.spec().heads->can_reuse(ours, config.initial->task);
}

void fill_model(const Config& config, const models::Model& model, tasks::Task& task) {
  const Random random = Random(config.run.seed).with("weights");
  std::optional<formats::WeightReader> reader;
  if (config.initial) reader.emplace(*config.initial);
  const auto is_stored = [&](const std::string& name) { return reader && config.initial->modules.contains(name); };
  for (const std::string name : {models::kMainModule, models::kTextModule}) {
    if (!model.modules().contains(name)) continue;
    model.modules().at(name)->initialize(random, reader && !config.model.lora.is_on() ? models::kProjectionHead : "");
    if (reader) reader->read(is_stored(name) ? name : models::kMainModule, *model.modules().at(name));
  }
  task.initialize();
  for (const auto& [name, module] : model.modules()) {
    if (dynamic_cast<const models::Encoder*>(module.get()) != nullptr) continue;
    if (is_stored(name) && !has_fresh_head(config, model)) {
      reader->read(name, *module);
      continue;
    }
    module->initialize(random.with(name));
    if (!reader) continue;
    reader->note_fresh(name);
    if (name == models::Decoder::kName) model.part<models::Decoder>().start_from_encoder();
  }
  if (reader) reader->log_report();
}

}  // namespace cognate::train
