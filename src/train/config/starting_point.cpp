#include "train/config/starting_point.h"

#include "formats/load_model.h"
#include "formats/task_description.h"
#include "train/checkpoint/contracode_state.h"

namespace cognate::train {
namespace {

/// Reports what `check` throws as a problem with `key`.
template <typename Check>
void check_key(Options& table, const std::string& key, const Check& check) {
  try {
    check();
  } catch (const InputError& error) {
    table.report(key, fmt::format("{}: {}", key, error.what()));
  }
}

/// The config may repeat what comes with the weights, but not differ.
void require_same(Options& table, const std::string& key, const std::string& theirs, const std::string& source) {
  const std::string ours = table.at(key).value();
  if (!table.given(key) || table.at(key).is_auto() || ours == theirs || ours == '"' + theirs + '"') return;
  table.report(key, fmt::format("{} is {}, but the model in {} has {}; remove the key", key, ours, source, theirs));
}

void adopt_architecture(Config& config, Options& table, const std::string& source) {
  Config theirs;
  theirs.model = config.initial->options;
  // Without a projection head to keep, the pooling and a new head are the config's to choose.
  if (theirs.model.projection == 0 || !config.trains_projection()) {
    theirs.model.projection = config.model.projection;
    if (config.model.pooling != "auto") theirs.model.pooling = config.model.pooling;
  }
  if (table.given("model.dropout")) theirs.model.dropout = config.model.dropout;
  const Options their_table = theirs.table();
  for (const Option& option : their_table.all()) {
    if (option.key().starts_with("model.") && their_table.applies(option)) {
      require_same(table, option.key(), option.value(), source);
    }
  }
  config.model = theirs.model;
  if (!table.given("data.max_length")) config.data.max_length = config.initial->max_length;
  if (!config.data.vocab_size) return;
  table.report("data.vocab_size",
               fmt::format("data.vocab_size does not apply, since the model in {} has a tokenizer; remove it", source));
}

/// A head or a decoder has the stored one's shape, unless the config says otherwise; it then starts afresh.
void adopt_head(Config& config, const Options& table) {
  const models::TaskShape& theirs = config.initial->task;
  if (config.task_shape().head == models::Head::kLink && theirs.head == models::Head::kLink &&
      !table.given("task.architecture")) {
    config.task.architecture = theirs.architecture;
  }
  models::DecoderOptions& ours = config.decoder;
  if (!theirs.has_decoder() || !config.task_shape().has_decoder()) return;
  if (!table.given("decoder.kind")) ours.kind = theirs.decoder.kind;
  if (ours.kind != theirs.decoder.kind) return;
  for (const auto key :
       {&models::DecoderOptions::layers, &models::DecoderOptions::heads, &models::DecoderOptions::feed_forward}) {
    if (!(ours.*key)) ours.*key = theirs.decoder.*key;
  }
}

void adopt_objective(Config& config, Options& table) {
  const ContraCodeState state(*config.initial);
  require_same(table, "objective.kind", state.objective(), "resume_from");
  config.objective.kind = state.objective();
  if (state.queue_size() > 0) {
    require_same(table, "objective.queue", std::to_string(state.queue_size()), "resume_from");
    config.objective.queue = state.queue_size();
  }
  state.adam_entries();
  if (config.train.epochs || config.train.steps > config.initial->step) return;
  throw InputError("the file is at step {}, and steps count on from there; set train.steps above that",
                   *config.initial->step);
}

}  // namespace

void adopt_starting_point(Config& config, Options& table) {
  const bool resumes = !config.resume_from.empty();
  const std::string key = resumes ? "resume_from" : "init";
  if (resumes && !config.init.empty()) table.report("init", "init does not apply when a file is resumed; remove it");
  if (!config.task.types.empty())
    check_key(table, "task.types", [&] { formats::read_type_vocabulary(config.task.types); });
  if (!resumes && config.init.empty()) {
    if (config.data.tokenizer.empty()) return;
    check_key(table, "data.tokenizer", [&] { formats::load_tokenizer(config.data.tokenizer); });
    return;
  }
  check_key(table, key, [&] {
    const std::string& source = resumes ? config.resume_from : config.init;
    config.initial = std::make_shared<const formats::StoredModel>(formats::open_model(
        source, {.tokenizer = config.data.tokenizer, .refuse_other_tokenizer = false, .types = config.task.types}));
    const tokenize::Tokenizer tokenizer = config.initial->description().tokenizer;
    check_key(table, "data.tokenizer", [&] {
      const std::string& given = config.data.tokenizer;
      if (given.empty() || formats::load_tokenizer(given).serialized() == tokenizer.serialized()) return;
      throw InputError("this is not the tokenizer that the model in {} was trained with; remove the key", key);
    });
    if (resumes) adopt_objective(config, table);
    adopt_architecture(config, table, key);
    adopt_head(config, table);
  });
}

}  // namespace cognate::train
