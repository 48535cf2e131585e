#include "train/config/task_config.h"

#include <spdlog/fmt/ranges.h>
#include "data/readers/columns.h"

namespace cognate::train {
namespace {

/// "the task is names or summaries, or the objective is deobfuscate"
std::string describe_users_of(std::string_view section) {
  std::vector<std::string> clauses;
  for (const tasks::Stage stage : {tasks::Stage::kFinetuning, tasks::Stage::kPretraining}) {
    const auto names = tasks::spec_names(
        [&](const tasks::TaskSpec& spec) { return spec.stage == stage && spec.section.name == section; });
    if (names.empty()) continue;
    clauses.push_back(
        fmt::format("the {} is {}", tasks::find_spec(names.front())->section_name(), list_alternatives(names)));
  }
  return fmt::to_string(fmt::join(clauses, ", or "));
}

/// The keys that only some tasks have a use for. A list that is empty stays out of the run's config.
void exclude_idle_keys(const Config& config, Options& table) {
  const tasks::TaskSpec& spec = config.spec();
  const data::TaskFormat format =
      spec.task_format(data::Use::kTraining, static_cast<data::Edition>(config.data.edition));
  const auto exclude_unless = [&](bool applies, const std::string& key) {
    if (!applies || (table.at(key).value() == "[]" && !table.given(key)))
      table.exclude(key, fmt::format("to the {} {}{}", spec.section_name(), spec.name,
                                     config.data.is_first_edition() ? " in data.edition 1" : ""));
  };
  exclude_unless(format.is_retrieval, "data.pairs");
  exclude_unless(format.is_retrieval, "data.batch_by");
  exclude_unless(format.is_retrieval, "data.train_length");
  for (const data::Role& role : data::kRoles)
    exclude_unless(data::takes_role(format, role.name), fmt::format("data.columns.{}", role.name));
  exclude_unless(spec.compares_vectors, "objective.dimensions");
  exclude_unless(!spec.leaves_plain_encoder(), "validation.keep_start");
}

}  // namespace

void choose_task(Config& config, Options& table, Command command) {
  if (command == Command::kEither) {
    command = (table.given("task.kind") || (table.gave_any("task.") && !table.gave_any("objective.")))
                  ? Command::kFinetune
                  : Command::kPretrain;
  }
  if (command == Command::kPretrain) config.task.kind.clear();
  if (command == Command::kFinetune && config.task.kind.empty()) config.task.kind = tasks::default_task().name;
  if (config.spec().leaves_plain_encoder()) return;
  if (!table.given("data.subword_alpha")) config.data.subword_alpha = 0;
  if (!table.given("model.projection") && !config.task.freeze_encoder) config.model.projection = 0;
  if (!config.task.augment) config.task.augment = table.gave_any("augment.") ? 1 : 0;
  for (const std::string_view transform : config.spec().harmful_transforms) {
    if (!table.given(fmt::format("augment.{}", transform))) config.augment.probability_of(transform) = 0;
  }
}

void check_task(const Config& config, Options& table) {
  if (config.spec().leaves_plain_encoder()) return;
  const auto require = [&](bool holds, const std::string& key, std::string_view fault) {
    if (!holds) table.report(key, fmt::format("{} {}", key, fault));
  };
  const bool frozen = config.task.freeze_encoder;
  require(!frozen || !config.init.empty(), "task.freeze_encoder", "would keep random weights; give init, or remove it");
  if (config.optimizer.encoder_lr) {
    require(!frozen, "optimizer.encoder_lr", "does not apply to a frozen encoder; remove it");
    require(!config.spec().compares_vectors || config.model.projection > 0, "optimizer.encoder_lr",
            "would leave optimizer.lr nothing to train, since this model has no head; set optimizer.lr alone");
  }
  if (config.spec().heads) config.spec().heads->check_options(config.task, config.model, table);
}

void exclude_unused(const Config& config, Options& table) {
  const tasks::TaskSpec& spec = config.spec();
  const bool plain = spec.leaves_plain_encoder();
  if (spec.stage == tasks::Stage::kPretraining) {
    const std::string pretraining = "to `cognate pretrain`, but to `cognate finetune`";
    table.exclude(plain ? "task." : "task.kind", pretraining);
    if (plain) table.exclude("optimizer.encoder_lr", pretraining);
  } else {
    for (const Option& option : table.all()) {
      const std::string& key = option.key();
      if (key == "resume_from" || (key.starts_with("objective.") && key != "objective.dimensions"))
        table.exclude(key, "to `cognate finetune`, but to `cognate pretrain`");
    }
  }
  exclude_idle_keys(config, table);
  for (const tasks::TaskSpec* other : tasks::all_specs()) {
    const std::string_view section = other->section.name;
    if (!section.empty() && section != spec.section.name)
      table.exclude(fmt::format("{}.", section), "unless " + describe_users_of(section));
  }
  if (!config.model.lora.is_on()) {
    for (const char* key : {"lora.alpha", "lora.base_precision"}) table.exclude(key, "when lora.rank is 0");
  }
  if (config.task.augment == 0 && !plain) table.exclude("augment.", "when task.augment is 0");
  const std::string_view only = spec.only_transform;
  for (const augment::Transform& transform : augment::kTransforms) {
    if (only.empty() || transform.name == only) continue;
    table.exclude(fmt::format("augment.{}", transform.name),
                  fmt::format("to {}, whose labels only {} keeps", spec.name, only));
  }
}

}  // namespace cognate::train
