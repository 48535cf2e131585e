#pragma once

#include "kernels/losses/distillation_loss.h"
#include "tasks/step.h"

namespace cognate::tasks {

/// The functions that a step's texts choose among, on all ranks: the answers, and then the negatives. View v of example
/// e has the row v * batch size + e, and an example may lack its last views.
class BatchCandidates {
 public:
  /// With `distinct`, a negative that the batch already holds is not encoded or counted again. It takes in all ranks.
  BatchCandidates(const Step& step, int64_t views, bool distinct);

  /// This rank's views that need a vector: the texts and the candidates.
  const std::vector<Step::Pick>& picks() const { return picks_; }
  /// The candidates' part of something that has every row.
  at::Tensor select(const at::Tensor& all) const { return all.index_select(0, rows_); }
  /// Of every row, on the device.
  const at::Tensor& tags() const { return tags_; }

  /// The examples' stored scores over `temperature`. It takes in all ranks.
  kernels::TeacherLogits gather_scores(const Step& step, double temperature) const;

 private:
  int64_t views_;
  at::Tensor tags_;
  at::Tensor rows_;
  int64_t count_ = 0;
  std::vector<int64_t> candidate_of_row_;  // -1 for a text, and for a view that is not there
  std::vector<Step::Pick> picks_;
};

}  // namespace cognate::tasks
