#pragma once

// What the tasks with a decoder share in training.

#include "models/model.h"
#include "tasks/task.h"

namespace cognate::tasks {

/// What an example counts for in a micro-batch; 0 if it has no target, which leaves it out.
int64_t writing_size(std::span<const int32_t> source, std::span<const int32_t> target);
MemoryNeeds writing_memory_needs(const models::Model& model);

/// Sources and their targets, cut alike.
struct WritingPasses {
  nn::MicroBatches sources;
  nn::MicroBatches targets;
  at::Tensor predicted;  // tokens of all targets, on all ranks
  double weight = 1;
  std::string metric_prefix{};  // if it has one, its mean loss is also logged under that
};

/// Adds the gradient of the weighted mean loss. With `last`, the step makes no other pass after these.
void train_to_write(const models::Model& model, Step& step, const WritingPasses& passes, bool last);

/// Adds `ids` as the example's next view, and counts whether it was cut.
void add_target(data::Example& example, tokenize::Encoded ids);
std::string describe_cut_targets(const models::Model& model, const Tally& tally);

}  // namespace cognate::tasks
