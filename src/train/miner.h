#pragma once

#include "data/sampling/loader.h"
#include "train/hook.h"
#include "train/job.h"

namespace cognate::train {

/// Lets the task mine between two steps. What the loader had prepared ahead is made again, so a batch never depends on
/// how far ahead the workers were.
class Miner final : public Hook {
 public:
  Miner(Job& job, data::Loader& loader, const distributed::Group& group, uint64_t last_position)
      : job_(job), loader_(loader), group_(group), last_position_(last_position) {}

  void before_step(const Progress& progress) override {
    if (!job_.task->mines()) return;
    data::Cursor after = progress.cursor;
    job_.batching.take(after, last_position_);
    const tasks::NextStep next{job_.order, progress.step, progress.cursor.position, after.position};
    if (!job_.task->is_mining_due(next)) return;
    loader_.stop();
    job_.task->mine(next, group_);
    loader_.start(progress.cursor);
  }

 private:
  Job& job_;
  data::Loader& loader_;
  const distributed::Group& group_;
  uint64_t last_position_;
};

}  // namespace cognate::train
