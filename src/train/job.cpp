#include "train/job.h"

#include <spdlog/fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "base/error.h"
#include "base/memory.h"
#include "tasks/task_model.h"
#include "train/initial_model.h"

namespace cognate::train {
namespace {

/// Before any model is loaded.
void check_enough_pairs(const Config& config, const data::RecordStore& store, int64_t held_out) {
  constexpr int64_t kLeastToTrain = 32;
  constexpr int64_t kLeastToScore = 8;
  constexpr int64_t kFewToScore = 100;
  const auto pairs = static_cast<int64_t>(store.wait_for(data::ExampleOrder::kFirstWindow));
  const bool is_scored = !config.data.valid.empty() || config.data.valid_fraction > 0;
  if (pairs < kLeastToTrain || (is_scored && held_out < std::min(kLeastToScore, config.validation.examples))) {
    throw InputError(
        "too few pairs: data.train gives {} to train on, and {} held out from doc comments, where it takes {} and {}, "
        "and tuning gains little below a thousand. Add code with doc comments{}, or search with the model as it is",
        pairs, held_out, kLeastToTrain, kLeastToScore, pairs < kLeastToTrain ? "" : ", raise data.valid_fraction");
  }
  if (is_scored && held_out < std::min(kFewToScore, config.validation.examples))
    spdlog::warn("only {} pairs are held out, so a small change in the scores may be chance", held_out);
}

std::vector<data::Record> read_held_out(const Config& config, const data::RecordStore& store) {
  std::vector<data::Record> records = config.data.read_held_out(config.validation.examples);
  if (!config.data.pairs.empty()) check_enough_pairs(config, store, std::ssize(records));
  if (records.size() >= 2) {
    spdlog::info("{} {} held-out examples",
                 config.spec().leaves_plain_encoder() ? "retrieval is scored on pairs from" : "the task is scored on",
                 records.size());
    return records;
  }
  if (!config.data.valid.empty() || config.data.valid_fraction > 0) {
    spdlog::warn("fewer than 2 examples are held out, so {} is not scored; hold out more",
                 config.spec().leaves_plain_encoder() ? "retrieval" : "the task");
  }
  return {};
}

std::unique_ptr<tasks::Task> make_task(const Config& config, models::Model& model, const data::RecordStore& store) {
  config.spec().check_tokenizer(model.description().tokenizer);
  auto task = config.spec().make({config.task, config.data, config.augment, store, model});
  release_freed_memory();
  return task;
}

uint64_t length_sample(const Config& config, const distributed::Group& group) {
  const bool cuts_by_length = config.train.batch_tokens || config.run.ranks > 1 || group.size() > 1;
  return cuts_by_length ? data::LengthEstimate::kFullSample : data::LengthEstimate::kQuickSample;
}

bool counts_sources(const Config& config) {
  return config.data.train.size() > 1 && config.data.train.size() <= data::kMostSources;
}

std::string source_key(uint64_t source) { return fmt::format("source {}", source); }

}  // namespace

Job::Job(const Config& settings, const std::optional<fs::path>& checkpoint, const data::RecordStore& store,
         const distributed::Group& group)
    : config(settings),
      order(store, config.run.seed, config.data.shuffle,
            /*read_through=*/config.spec().shuffles_whole_corpus),
      held_out(read_held_out(config, store)),
      model(tasks::make_model(describe_model(config, checkpoint, store, group))),
      task(make_task(config, model, store)),
      lengths(store, prepare(), config.data.view_length(), length_sample(config, group)),
      batching(order, lengths, {config.train.batch_size.value_or(0), config.train.batch_tokens.value_or(0)},
               config.data.batches()) {}

void Job::initialize(const distributed::Group& group) {
  fill_model(config, model, *task);
  // The same draws may round differently on another kind of CPU.
  for (const auto& entry : model.modules()) {
    for (const at::Tensor& parameter : entry.second->parameters()) group.broadcast(parameter);
  }
}

void Job::check() const {
  if (const int64_t least = task->memory_needs().least_examples;
      batching.examples_per_step() < static_cast<double>(least)) {
    throw InputError("{}.kind is {}, which needs {} or more examples in a step; raise train.{}",
                     config.spec().section_name(), config.spec().name, least,
                     config.train.batch_tokens ? "batch_tokens" : "batch_size");
  }
  if (!held_out.empty() && !task->can_score(held_out)) {
    throw InputError("the held-out examples cannot be scored, which takes {}; give such rows in data.valid",
                     config.spec().scoring_requires);
  }
  if ((config.validation.patience > 0 || config.validation.keep_start) && held_out.empty()) {
    throw InputError(
        "validation.{} needs held-out examples, and none was found; give more, or raise data.valid_fraction",
        config.validation.keep_start ? "keep_start" : "patience");
  }
}

uint64_t Job::held_out_digest() const {
  std::vector<std::string> answers;
  if (config.spec().stage == tasks::Stage::kFinetuning) answers = {"label", "labels", "name", "docstring"};
  for (const data::Column& column : config.spec().columns) {
    if (column.is_label) answers.push_back(column.name);
  }
  uint64_t digest = 0;
  for (const data::Record& record : held_out) {
    digest = Random::mix(digest ^ record.programs_hash());
    for (const std::string& field : answers) {
      for (const std::string& value : record.values(field)) digest = hash_bytes(value, digest);
    }
  }
  return digest;
}

data::Prepare Job::prepare() const {
  return [this](const data::Record& record, const Random& random) {
    data::Example example = task->prepare(record, random);
    if (counts_sources(config)) ++example.tally[source_key(record.source)];
    return example;
  };
}

std::vector<std::string> Job::describe(const Progress& progress) const {
  std::vector<std::string> lines = task->describe(progress.tally);
  std::vector<std::string> shares;
  const int64_t repeats = count_of(progress.tally, "repeats");
  if (repeats > 0)
    lines.push_back(fmt::format("{} examples were left out, since their text was in every batch nearby", repeats));
  uint64_t counted_examples = repeats;
  for (const data::Source& source : config.data.sources()) {
    const int64_t count = count_of(progress.tally, source_key(shares.size()));
    shares.push_back(fmt::format("{} from {}", count, printable(source.name)));
    counted_examples += count;
  }
  // A run that an earlier release began has not counted them all.
  if (counts_sources(config) && counted_examples == progress.cursor.position)
    lines.push_back(fmt::format("examples: {}", fmt::join(shares, ", ")));
  return lines;
}

Length Job::length(const Progress& start) const {
  if (const std::optional<int64_t> most = config.train.max_epochs) {
    const double examples = static_cast<double>(*config.train.steps) * batching.examples_per_step();
    const auto enough = static_cast<uint64_t>(std::ceil(examples / static_cast<double>(*most)));
    const auto records = static_cast<double>(order.store().wait_for(enough));
    const auto steps =
        static_cast<int64_t>(std::ceil(records * static_cast<double>(*most) / batching.examples_per_step()));
    if (steps < *config.train.steps) spdlog::info("train.max_epochs limits the run to {}", counted(steps, "step"));
    return {std::min(steps, *config.train.steps), UINT64_MAX};
  }
  if (config.train.steps) return {*config.train.steps, UINT64_MAX};
  const int64_t epochs = *config.train.epochs;
  return {start.step + batching.steps_to_finish(epochs, start.cursor), epochs * order.store().wait_for(UINT64_MAX)};
}

}  // namespace cognate::train
