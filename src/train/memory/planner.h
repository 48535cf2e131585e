#pragma once

#include <optional>

#include "nn/compute.h"

namespace cognate::train {

/// How a step is made to fit. It changes no result beyond rounding.
struct MemoryPlan {
  int64_t micro_batch_tokens = 0;
  int64_t recomputed_layers = 0;
  bool operator==(const MemoryPlan&) const = default;
};

/// What a job needs of one rank's device. Sizes are in bytes.
struct MemoryEstimate {
  int64_t base = 0;  // all that is not a tensor
  int64_t weights = 0;
  int64_t gradients = 0;
  int64_t optimizer = 0;
  int64_t queue = 0;
  int64_t step_buffers = 0;  // during a step, whatever the plan
  int64_t set_up = 0;        // the peak of the whole process before the tensors are filled
  nn::Footprint footprint{};
  double slack = 0;  // the share of the activations that the allocator loses between them

  int64_t longest_sequence = 0;
  int64_t fullest_pass = 0;              // the tokens that a large batch has for one pass
  int64_t fastest_tokens = 0;            // the micro-batch beyond which the device gains little speed
  int64_t most_tokens = fastest_tokens;  // the largest to choose
  bool caches_gradients = false;

  int64_t activations(const MemoryPlan& plan) const;
  int64_t tensors(const MemoryPlan& plan) const { return weights + gradients + optimizer + queue + activations(plan); }
  int64_t peak(const MemoryPlan& plan) const;
};

/// Picks what the user has left to it.
class Planner {
 public:
  Planner(const MemoryEstimate& estimate, int64_t budget, std::optional<int64_t> micro_batch_tokens,
          std::optional<int64_t> recomputed_layers);

  const MemoryEstimate& estimate() const { return estimate_; }
  int64_t budget() const { return budget_; }
  bool fits(const MemoryPlan& plan) const { return estimate_.peak(plan) <= budget_; }

  /// Of the plans that fit. If there is none, an InputError that gives the smallest budget that would do.
  MemoryPlan fastest() const;
  /// The next plan to try after `failed` ran out of memory, if there is one.
  std::optional<MemoryPlan> smaller(const MemoryPlan& failed) const;

 private:
  [[noreturn]] void refuse() const;

  MemoryEstimate estimate_;
  int64_t budget_;
  std::optional<int64_t> tokens_;
  std::optional<int64_t> recomputed_;
};

}  // namespace cognate::train
