#pragma once

#include "train/hook.h"
#include "train/job.h"

namespace cognate::train {

bool is_out_of_patience(const Config& config, const Progress& progress);

/// Scores the held-out examples, and keeps track of the best score. Every rank gets the same scores, so all run out of
/// patience together.
class Validator final : public Hook {
 public:
  Validator(const Job& job, const distributed::Group& group) : job_(job), group_(group) {}

  void before_run(Progress& progress) override;
  void after_step(const data::Batch& batch, StepReport& report, Progress& progress) override;

 private:
  void score_at_step_zero(Progress& progress);
  void forget_scores_of_other_examples(Progress& progress) const;

  const Job& job_;
  const distributed::Group& group_;
  tasks::EvaluationCache cache_;
};

}  // namespace cognate::train
