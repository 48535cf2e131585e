#pragma once

#include <memory>
#include <string>

#include "base/config/options.h"
#include "tasks/pairs.h"
#include "tasks/task.h"

namespace cognate::tasks {

struct ObjectiveOptions {
  std::string kind = "moco";
  std::optional<int64_t> queue;
  double momentum = 0.999;
  double temperature = 0.07;
  double mask_probability = 0.15;
  double contrastive_weight = 4;
  double obfuscation = 0.5;

  void declare(Section section);
  bool has_queue() const { return kind == "moco" || kind == "hybrid"; }
  /// And so trains a projection head.
  bool is_contrastive() const { return kind != "mlm" && kind != "deobfuscate"; }
};

/// The pretraining task that `options.kind` names, other than `deobfuscate`, which is made as the tasks with a
/// decoder are. It may add modules to `model`, which must outlive it.
std::unique_ptr<Task> make_objective(const ObjectiveOptions& options, models::Model& model, const Pairs& pairs);

}  // namespace cognate::tasks
