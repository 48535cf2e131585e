#pragma once

#include <span>
#include <string>

#include "nn/module.h"
#include "tasks/scoring/evaluation_cache.h"
#include "tasks/step.h"

namespace cognate::tasks {

constexpr int64_t kIdentityBytes = sizeof(uint64_t);
constexpr int64_t kTagBytes = sizeof(data::Tags);
/// In forward passes: a backward pass is the work of two.
constexpr int kForwardAndBackward = 3;

/// What a task holds on the device during a step, besides its state and an encoder's footprint.
struct MemoryNeeds {
  int64_t per_example = 0;            // bytes for each example of the logical batch
  int64_t per_token = 0;              // bytes for each token of a micro-batch
  int64_t per_pass = 0;               // bytes during each backward pass
  int64_t between_steps = 0;          // bytes while it mines
  int64_t between_steps_on_host = 0;  // the same for tensors that stay on the host
  int64_t other_weights = 0;          // bytes of a model that is not trained or saved
  int64_t on_host = 0;                // bytes that are no tensors, at any time
  /// The share of a batch's tokens that may be packed together for a backward pass.
  double largest_pass = 1;
  int64_t least_examples = 1;  // in a step
  /// Under gradient caching, every micro-batch but one is encoded twice.
  bool caches_gradients = false;
  /// It parses even a row that has its own variants.
  bool parses_variants = false;
};

/// The step that is about to be made.
struct NextStep {
  const data::ExampleOrder& order;
  int64_t steps_done;
  /// The positions of its examples in `order`.
  uint64_t first;
  uint64_t end;
};

/// What the one training loop trains. A task owns its examples' preparation, its loss and its evaluation. Constructing
/// one fills no tensor, so that a plan can be made for what would not fit.
class Task {
 public:
  virtual ~Task() = default;

  /// Thread-safe.
  virtual data::Example prepare(const data::Record& record, const Random& random) const = 0;

  /// The parameters that the optimizer moves.
  virtual nn::NamedTensors trained_parameters() const = 0;
  /// What a checkpoint must hold besides the model's modules. Restoring fills these tensors in place.
  virtual nn::NamedTensors state() const { return {}; }
  /// The same, but these stay on the host.
  virtual nn::NamedTensors host_state() const { return {}; }
  virtual MemoryNeeds memory_needs() const = 0;
  /// The work that a view of an example must have, in forward passes.
  virtual int passes(size_t /*view*/) const { return kForwardAndBackward; }

  /// For a new run, once the main encoder has its weights: fills the state, and any encoder that the task added.
  virtual void initialize() {}
  /// Once a step, before the gradients.
  virtual void begin_step() {}
  /// Adds the gradient of this rank's share of the loss. It is called again if any rank runs out of memory.
  virtual void compute_gradients(Step& step) = 0;
  /// Just before the update, and so not for a step that is skipped.
  virtual void finish_step(const Step& /*step*/) {}
  /// Figures for the log that are the same on every rank.
  virtual Scores status() const { return {}; }

  // A task may change what `prepare` gives from time to time, by mining the corpus. The finds go in `host_state`.
  virtual bool mines() const { return false; }
  virtual bool is_mining_due(const NextStep& /*next*/) const { return false; }
  /// On all ranks, while no example is being prepared.
  virtual void mine(const NextStep& /*next*/, const distributed::Group& /*group*/) {}

  /// False if it can tell that the records lack what scoring takes, without running the model.
  virtual bool can_score(std::span<const data::Record> /*records*/) const { return true; }
  /// Scores on held-out records, which every rank has, and of which each encodes a share. None if there are too few.
  /// `cache` goes with the records.
  virtual Scores evaluate(std::span<const data::Record> records, const distributed::Group& group,
                          EvaluationCache& cache) const = 0;
  /// Lines about what happened to the examples whose counts `tally` sums.
  virtual std::vector<std::string> describe(const Tally& tally) const = 0;
};

}  // namespace cognate::tasks
