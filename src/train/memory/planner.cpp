#include "train/memory/planner.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/memory.h"

namespace cognate::train {
namespace {

constexpr int64_t kTokenStep = 32;
/// The fixed cost of a pass, as a share of the work in a micro-batch of the fastest size.
constexpr double kFixedCostOfPass = 1.0 / 16;
/// Two for the backward pass, and one each for the queries and the keys.
constexpr double kForwardPassesPerStep = 4;

/// Only for comparing plans. Recomputing adds a forward pass, and so does gradient caching for all of a batch but one
/// micro-batch.
double time_of(const MemoryEstimate& estimate, const MemoryPlan& plan) {
  const auto tokens = static_cast<double>(plan.micro_batch_tokens);
  const double passes = static_cast<double>(estimate.fastest_tokens) / tokens;
  const double recomputed =
      static_cast<double>(plan.recomputed_layers) / static_cast<double>(estimate.footprint.layers);
  const double encoded_twice =
      estimate.caches_gradients ? std::max(0.0, 1 - tokens / static_cast<double>(estimate.fullest_pass)) : 0;
  return (1 + passes * kFixedCostOfPass) * (1 + (recomputed + encoded_twice) / kForwardPassesPerStep);
}

/// The backward pass needs the last layer at once, so recomputing that saves nothing.
int64_t most_worth_recomputing(const MemoryEstimate& estimate) { return estimate.footprint.layers - 1; }

/// Up, so that the figure shown is itself enough.
std::string as_budget(int64_t bytes) { return fmt::format("{}MB", (bytes + 999'999) / 1'000'000); }

}  // namespace

int64_t MemoryEstimate::activations(const MemoryPlan& plan) const {
  const int64_t tokens = std::max(longest_sequence, std::min(plan.micro_batch_tokens, fullest_pass));
  const int64_t live = step_buffers + tokens * footprint.per_token(plan.recomputed_layers);
  return std::llround(static_cast<double>(live) * (1 + slack));
}

int64_t MemoryEstimate::peak(const MemoryPlan& plan) const { return std::max(set_up, base + tensors(plan)); }

Planner::Planner(const MemoryEstimate& estimate, int64_t budget, std::optional<int64_t> micro_batch_tokens,
                 std::optional<int64_t> recomputed_layers)
    : estimate_(estimate), budget_(budget), tokens_(micro_batch_tokens), recomputed_(recomputed_layers) {
  if (recomputed_) recomputed_ = std::min(*recomputed_, estimate.footprint.layers);
}

MemoryPlan Planner::fastest() const {
  const int64_t least = tokens_.value_or(estimate_.longest_sequence);
  const int64_t useful =
      (std::min(estimate_.most_tokens, estimate_.fullest_pass) + kTokenStep - 1) / kTokenStep * kTokenStep;
  std::optional<MemoryPlan> best;
  for (int64_t layers = recomputed_.value_or(0); layers <= recomputed_.value_or(estimate_.footprint.layers); ++layers) {
    MemoryPlan plan{tokens_.value_or(std::max(least, useful)), layers};
    while (plan.micro_batch_tokens > least && !fits(plan)) {
      plan.micro_batch_tokens = std::max(least, plan.micro_batch_tokens - kTokenStep);
    }
    if (fits(plan) && (!best || time_of(estimate_, plan) < time_of(estimate_, *best))) best = plan;
  }
  if (!best) refuse();
  return *best;
}

void Planner::refuse() const {
  const MemoryPlan leanest{estimate_.longest_sequence, most_worth_recomputing(estimate_)};
  const MemoryPlan allowed{tokens_.value_or(leanest.micro_batch_tokens),
                           recomputed_.value_or(leanest.recomputed_layers)};
  std::string remedy = "lower data.max_length or objective.queue, set lora.rank, or take a smaller model";
  if (estimate_.peak(leanest) < estimate_.peak(allowed)) {
    remedy = fmt::format("set train.micro_batch_tokens and train.gradient_checkpointing to auto, which needs {}",
                         as_budget(estimate_.peak(leanest)));
  } else if (estimate_.set_up == estimate_.peak(allowed)) {
    remedy =
        "give data.tokenizer and leave out the largest source files, since the work before the first step takes the "
        "most";
  }
  throw InputError(
      "this job does not fit in {}: the smallest budget that would do is {} (weights {}, gradients {}, optimizer {}, "
      "queue {}, activations {}, the rest {}); raise train.memory_budget, or {}",
      describe_bytes(budget_), as_budget(estimate_.peak(allowed)), describe_bytes(estimate_.weights),
      describe_bytes(estimate_.gradients), describe_bytes(estimate_.optimizer), describe_bytes(estimate_.queue),
      describe_bytes(estimate_.activations(allowed)),
      describe_bytes(estimate_.peak(allowed) - estimate_.tensors(allowed)), remedy);
}

std::optional<MemoryPlan> Planner::smaller(const MemoryPlan& failed) const {
  const int64_t layers = most_worth_recomputing(estimate_);
  const int64_t tokens = std::min(failed.micro_batch_tokens, 2 * estimate_.fullest_pass);
  if (tokens > estimate_.longest_sequence) {
    const int64_t a_third_fewer = tokens * 2 / 3;
    return MemoryPlan{std::max(estimate_.longest_sequence, a_third_fewer), failed.recomputed_layers};
  }
  if (!recomputed_ && failed.recomputed_layers < layers) return MemoryPlan{tokens, layers};
  return std::nullopt;
}

}  // namespace cognate::train
