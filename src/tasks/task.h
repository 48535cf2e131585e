#pragma once

#include <map>
#include <span>
#include <string>

#include "data/loader.h"
#include "models/module.h"

namespace cognate::tasks {

/// Named figures for the log.
using Scores = std::map<std::string, double>;

struct StepContext {
  Random random;  // depends on the seed and the step number alone
  int64_t micro_batch_tokens;
};

struct StepResult {
  double loss;  // the mean over the logical batch
  Scores scores;
};

/// What the one training loop trains. A task owns its examples' preparation, its loss and its evaluation.
class Task {
 public:
  virtual ~Task() = default;

  /// Thread-safe.
  virtual data::Example prepare(const data::Record& record, const Random& random) const = 0;

  /// The parameters that the optimizer moves.
  virtual models::NamedTensors trained_parameters() const = 0;
  /// What a checkpoint must hold besides the model's modules. Restoring fills these tensors in place.
  virtual models::NamedTensors state() const = 0;

  /// Once a step, before the gradients.
  virtual void begin_step() = 0;
  /// Adds the gradient of the batch's loss to the parameters'.
  virtual StepResult compute_gradients(const data::Batch& batch, const StepContext& context) = 0;
  /// Once the update is made.
  virtual void finish_step() = 0;

  /// Scores on held-out records; none if there are too few.
  virtual Scores evaluate(std::span<const data::Record> records) const = 0;
  /// Lines about what happened to the examples whose counts `tally` sums.
  virtual std::vector<std::string> describe(const Tally& tally) const = 0;
};

}  // namespace cognate::tasks
