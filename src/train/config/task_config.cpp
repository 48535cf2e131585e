#include "train/config/task_config.h"

#include <spdlog/fmt/fmt.h>

namespace cognate::train {

void choose_task(Config& config, Options& table, Command command) {
  if (command == Command::kEither) {
    command = table.gave_any("task.") && !table.gave_any("objective.") ? Command::kFinetune : Command::kPretrain;
  }
  if (command == Command::kPretrain) config.task.kind.clear();
  if (command == Command::kFinetune && config.task.kind.empty()) config.task.kind = tasks::default_task().name;
  if (config.task_kind().empty()) return;
  if (!table.given("data.subword_alpha")) config.data.subword_alpha = 0;
  if (!table.given("model.projection") && !config.task.freeze_encoder) config.model.projection = 0;
  if (!config.task.augment) config.task.augment = table.gave_any("augment.") ? 1 : 0;
  for (const std::string_view transform : config.task_spec()->harmful_transforms) {
    if (!table.given(fmt::format("augment.{}", transform))) config.augment.probability_of(transform) = 0;
  }
}

void check_task(const Config& config, Options& table) {
  if (config.task_kind().empty()) return;
  const auto require = [&](bool holds, const std::string& key, std::string_view fault) {
    if (!holds) table.report(key, fmt::format("{} {}", key, fault));
  };
  const bool frozen = config.task.freeze_encoder;
  require(!frozen || !config.init.empty(), "task.freeze_encoder", "would keep random weights; give init, or remove it");
  if (config.optimizer.encoder_lr) {
    require(!frozen, "optimizer.encoder_lr", "does not apply to a frozen encoder; remove it");
    require(!config.compares_vectors() || config.model.projection > 0, "optimizer.encoder_lr",
            "would leave optimizer.lr nothing to train, since this model has no head; set optimizer.lr alone");
  }
  if (!config.task_shape().has_decoder()) return;
  if (const std::string fault = config.decoder.misfit(config.model); !fault.empty())
    table.report("decoder.heads", fault);
}

void exclude_unused(const Config& config, Options& table) {
  const std::string kind = config.task_kind();
  const std::string pretraining = "to `cognate pretrain`, but to `cognate finetune`";
  if (config.task.kind.empty()) {
    table.exclude(kind.empty() ? "task." : "task.kind", pretraining);
    if (kind.empty()) table.exclude("optimizer.encoder_lr", pretraining);
  } else {
    for (const char* prefix : {"objective.", "resume_from"})
      table.exclude(prefix, "to `cognate finetune`, but to `cognate pretrain`");
  }
  if (!config.task_shape().has_decoder())
    table.exclude("decoder.", "unless the task is names or summaries, or the objective is deobfuscate");
  if (config.task.augment == 0 && !kind.empty()) table.exclude("augment.", "when task.augment is 0");
  const std::string_view only = kind.empty() ? "" : config.task_spec()->only_transform;
  for (const augment::Transform& transform : augment::kTransforms) {
    if (only.empty() || transform.name == only) continue;
    table.exclude(fmt::format("augment.{}", transform.name),
                  fmt::format("to {}, whose labels only {} keeps", kind, only));
  }
}

}  // namespace cognate::train
