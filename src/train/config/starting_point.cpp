#include "train/config/starting_point.h"

#include <spdlog/spdlog.h>
#include "formats/import/codegen.h"
#include "formats/load_model.h"
#include "tasks/moco/moco_options.h"
#include "tasks/task_model.h"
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
  theirs.model.lora = config.model.lora;
  if (table.given("model.dropout")) theirs.model.dropout = config.model.dropout;
  if (config.spec().extend_model != nullptr) config.spec().extend_model(config.task, theirs.model);
  const Options their_table = theirs.table();
  for (const Option& option : their_table.all()) {
    if (option.key().starts_with("model.") && their_table.applies(option)) {
      require_same(table, option.key(), option.value(), source);
    }
  }
  config.model = theirs.model;
  if (!table.given("data.max_length")) config.data.max_length = config.initial->max_length;
  const auto refuse = [&](const std::string& key) {
    table.report(key, fmt::format("{} does not apply, since the model in {} has a tokenizer; remove it", key, source));
  };
  if (config.data.vocab_size) refuse("data.vocab_size");
  if (config.data.names_alike) refuse("data.names_alike");
}

void adopt_base(models::LoraOptions& lora, const formats::StoredModel& base) {
  if (base.options.family().foreign.stock == nullptr)
    throw InputError("a {} takes no adapters; remove lora", base.options.kind);
  if (base.lora.is_on())
    throw InputError("init has adapters of its own; merge them with `cognate export`, and start from that");
  if (base.modules.contains(models::kTextModule))
    throw InputError("init has two encoders, and adapters share one base; remove lora");
  formats::open_model(base.path);  // as each checkpoint will, with no help from the config
  if (base.type == "checkpoint")
    spdlog::warn("the adapters will need {}; if its run may delete it, start from an export", printable(base.path));
  if (lora.base_precision != "auto") return;
  const std::string& name = base.modules.at(models::kMainModule).at(std::string(base.options.family().embedding));
  lora.base_precision = base.contents.tensors.at(name).type == archives::element_type("BF16") ? "bf16" : "fp32";
}

void adopt_objective(Config& config, Options& table) {
  const ContraCodeState state(*config.initial);
  require_same(table, "objective.kind", state.objective(), "resume_from");
  config.task.objective = state.objective();
  if (state.queue_size() > 0) {
    require_same(table, "objective.queue", std::to_string(state.queue_size()), "resume_from");
    config.task.own.get<tasks::MocoOptions>().queue = state.queue_size();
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
  if (!resumes && config.init.empty()) {
    if (config.data.tokenizer.empty()) return;
    check_key(table, "data.tokenizer", [&] { formats::load_tokenizer(config.data.tokenizer); });
    return;
  }
  check_key(table, key, [&] {
    const std::string& source = resumes ? config.resume_from : config.init;
    const tasks::Heads* heads = config.spec().heads.get();
    const std::string vocabulary = heads == nullptr ? "" : heads->vocabulary_file(config.task);
    config.initial = std::make_shared<const formats::StoredModel>(tasks::open_model(
        source, {.tokenizer = config.data.tokenizer, .refuse_other_tokenizer = false, .types = vocabulary}));
    const tokenize::Tokenizer tokenizer = config.initial->description().tokenizer;
    check_key(table, "data.tokenizer", [&] {
      const std::string& given = config.data.tokenizer;
      if (config.initial->type == formats::kCodeGenType) return;  // it has just been made from that
      if (given.empty() || tokenizer.comes_from(formats::load_tokenizer(given))) return;
      throw InputError("this is not the tokenizer that the model in {} was trained with; remove the key", key);
    });
    if (resumes) adopt_objective(config, table);
    adopt_architecture(config, table, key);
    if (config.model.lora.is_on())
      check_key(table, "lora.rank", [&] { adopt_base(config.model.lora, *config.initial); });
    if (heads != nullptr) heads->adopt(config.task, table, config.initial->task);
  });
}

}  // namespace cognate::train
