#pragma once

#include <optional>
#include <string>

#include "augment/augmenter.h"
#include "base/config/options.h"
#include "data/data_options.h"
#include "formats/stored_model.h"
#include "models/model_options.h"
#include "tasks/spec.h"
#include "train/step/optimizer.h"

namespace cognate::train {

struct RunOptions {
  std::string dir = "runs/demo";
  int64_t seed = 0;
  std::string device = "auto";
  std::optional<int64_t> threads;
  std::optional<int64_t> ranks = 1;
  int64_t timeout = 600;
  std::string attention = "auto";
  std::string collectives = "auto";

  void declare(Section section);
};

struct TrainOptions {
  std::optional<int64_t> steps;
  std::optional<int64_t> epochs;
  std::optional<int64_t> max_epochs;
  std::optional<int64_t> batch_size;
  std::optional<int64_t> batch_tokens;
  std::optional<int64_t> memory_budget;
  std::optional<int64_t> micro_batch_tokens;
  std::optional<int64_t> gradient_checkpointing;
  std::string precision = "auto";
  std::optional<double> loss_scale;
  std::optional<int64_t> loss_scale_window;

  void declare(Section section);
};

struct ValidationOptions {
  int64_t every = 1000;
  int64_t examples = 500;
  int64_t patience = 0;
  bool keep_start = false;

  void declare(Section section);
};

struct CheckpointOptions {
  int64_t every = 1000;
  int64_t keep = 3;

  void declare(Section section);
};

struct LogOptions {
  int64_t every = 10;
  int64_t profile = 0;

  void declare(Section section);
};

/// Everything that a YAML file can say.
struct Config {
  RunOptions run;
  std::string init;
  std::string resume_from;
  data::DataOptions data;
  augment::AugmentOptions augment;
  models::ModelOptions model;
  tasks::TaskOptions task;
  OptimizerOptions optimizer;
  TrainOptions train;
  ValidationOptions validation;
  CheckpointOptions checkpoint;
  LogOptions log;

  /// What `init` or `resume_from` names, for a run that has no checkpoint yet.
  std::shared_ptr<const formats::StoredModel> initial;

  /// The objective or the task.
  const tasks::TaskSpec& spec() const { return task.spec(); }
  bool trains_projection() const;

  /// The table is bound to this object.
  Options table();
  /// Replaces each `auto` that the config alone decides by its value.
  void resolve();
  std::string to_yaml() const;
};

}  // namespace cognate::train
