#include "train/pretrain.h"

#include <ATen/Parallel.h>
#include <spdlog/spdlog.h>

#include "formats/checkpoint.h"
#include "formats/load_model.h"
#include "formats/model_folder.h"
#include "tokenize/trainer.h"
#include "train/read_config.h"

namespace cognate::train {
namespace {

/// From the first examples of the run, which need no more of the corpus than its first step does.
tokenize::Tokenizer train_tokenizer(const Config& config, const data::ExampleOrder& order) {
  const uint64_t count = order.store().wait_for(data::ExampleOrder::kFirstWindow);
  spdlog::info("training a tokenizer on {} examples", count);
  tokenize::TokenizerTrainer trainer(config.data.vocab_size.value_or(tokenize::kDefaultVocabSize));
  for (uint64_t id = 0; id < count; ++id) {
    const data::Record record = order.store().at(id);
    for (const std::string& program : record.programs()) trainer.add(program);
  }
  return trainer.train();
}

models::Model starting_model(const Config& config, const std::optional<fs::path>& checkpoint,
                             const data::ExampleOrder& order) {
  if (checkpoint || !config.init.empty()) {
    const fs::path source = checkpoint ? *checkpoint : formats::locate_model(config.init);
    models::Model model({config.model, formats::read_description(source).tokenizer, config.data.max_length});
    formats::read_weights(source, model);
    return model;
  }
  const std::string& file = config.data.tokenizer;
  models::Model model({config.model, file.empty() ? train_tokenizer(config, order) : tokenize::Tokenizer::load(file),
                       config.data.max_length});
  model.encoder().initialize(Random(config.run.seed).with("weights"));
  return model;
}

Length plan_length(const TrainOptions& options, const Progress& start, const data::RecordStore& store) {
  const auto batch = static_cast<uint64_t>(options.batch_size);
  if (options.steps)
    return {*options.steps, start.position + std::max<int64_t>(0, *options.steps - start.step) * batch};
  const uint64_t positions = *options.epochs * store.wait_for(UINT64_MAX);
  const uint64_t left = positions - std::min(positions, start.position);
  return {start.step + static_cast<int64_t>((left + batch - 1) / batch), positions};
}

void announce(const Config& config, const models::Model& model, const Progress& start, const Length& length) {
  spdlog::info("{} of {} layers, width {}: {:.2f} M parameters, {} pieces; {} threads on the CPU", config.model.kind,
               *config.model.layers, config.model.width, static_cast<double>(model.encoder().parameter_count()) / 1e6,
               model.description().tokenizer.vocab_size(), *config.run.threads);
  spdlog::info("training steps {} to {}, {} examples each", start.step + 1, length.steps, config.train.batch_size);
  if (config.optimizer.warmup_steps > length.steps) {
    spdlog::warn(
        "the run ends before its warm-up of {} steps, so the rate never reaches optimizer.lr; "
        "for a short run, lower optimizer.warmup_steps",
        config.optimizer.warmup_steps);
  }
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

RunSummary train_in(const RunFolder& folder, const Config& config, const std::optional<fs::path>& checkpoint) {
  at::set_num_threads(static_cast<int>(*config.run.threads));
  const Progress start = checkpoint ? Progress::read(*checkpoint) : Progress();
  const auto had_finished = [&] { return RunSummary{folder.path(), {true, start, {}}, true}; };
  if (config.train.steps && *config.train.steps <= start.step) return had_finished();

  const data::RecordStore store(config.data.read_training_corpus(), folder.cache_folder());
  const data::ExampleOrder order(store, config.run.seed, config.data.shuffle);
  if (order.mark(start.position) != start.mark) {
    throw InputError(
        "data.train no longer holds the examples that {} was trained on; put the corpus back, or start a "
        "new run on the new one with `init: {}`",
        printable(checkpoint->string()), printable(folder.path().string()));
  }
  const Length length = plan_length(config.train, start, store);
  if (length.steps <= start.step) return had_finished();
  const std::vector<data::Record> held_out = read_held_out(config);

  models::Model model = starting_model(config, checkpoint, order);
  const auto task =
      tasks::make_objective(config.objective, model, tasks::Pairs(model, config.data, config.augment, store));
  Trainer trainer(config, folder, model, *task, order);
  if (checkpoint) trainer.restore(*checkpoint);
  folder.write_config(config.to_yaml());
  announce(config, model, start, length);
  const Outcome outcome = trainer.run(length, held_out);
  if (outcome.progress.step > 0) {
    for (const std::string& line : task->describe(outcome.progress.tally)) spdlog::info("{}", line);
  }
  return {folder.path(), outcome};
}

RunSummary train_and_tidy(const RunFolder& folder, const Config& config, const std::optional<fs::path>& checkpoint) {
  RunSummary summary = train_in(folder, config, checkpoint);
  if (summary.outcome.finished) fs::remove_all(folder.cache_folder());
  return summary;
}

}  // namespace

RunSummary pretrain(const fs::path& config_file, const std::vector<std::string>& settings) {
  const Config config = read_new_config(config_file, settings);
  const RunFolder folder = RunFolder::create(config.run.dir);
  folder.write_config(config.to_yaml());  // from here on, a killed run can be resumed
  try {
    return train_and_tidy(folder, config, std::nullopt);
  } catch (const InputError&) {
    folder.abandon_if_unsaved();
    throw;
  }
}

RunSummary resume(const fs::path& run, const std::vector<std::string>& settings) {
  const RunFolder folder = RunFolder::open(run);
  const std::optional<fs::path> checkpoint = formats::newest_checkpoint(run);
  const Config config = read_resumed_config(run, checkpoint, settings);
  spdlog::info("resuming from {}",
               checkpoint ? printable(checkpoint->string()) : "the start: there is no checkpoint yet");
  return train_and_tidy(folder, config, checkpoint);
}

}  // namespace cognate::train
