#pragma once

#include <functional>
#include <map>
#include <string>

#include "data/sampling/batch.h"
#include "distributed/gradients.h"
#include "nn/sequences.h"
#include "tasks/scoring/scores.h"

namespace cognate::tasks {

/// One try at one step, as a task sees it on one rank. Only `scores` waits for the device.
class Step {
 public:
  struct Pick {
    size_t example;
    size_t view;
  };

  /// `random` depends on the seed and the step number alone.
  Step(const data::Batch& batch, int64_t number, const Random& random, const nn::Compute& compute,
       const distributed::Group& group, distributed::Gradients& gradients, double loss_scale);

  /// From 1.
  int64_t number() const { return number_; }
  const data::Batch& batch() const { return batch_; }
  const distributed::Group& group() const { return group_; }
  const nn::Compute& compute() const { return compute_; }
  const Random& random() const { return random_; }
  double loss_scale() const { return loss_scale_; }
  at::TensorOptions options(at::ScalarType type) const { return at::device(compute_.device).dtype(type); }

  /// The views [first, end) of each of this rank's examples, as far as it has them.
  std::vector<Pick> picks(size_t first, size_t end) const;
  /// One view of each of this rank's examples, with dropout on. Their rows are those of the logical batch.
  nn::MicroBatches micro_batches(size_t view) const;
  /// The first `views` together; view v of row r has the row v * batch size + r.
  nn::MicroBatches micro_batches_of_all(size_t views) const;
  /// Of these views of this rank's examples, with the same rows.
  nn::MicroBatches micro_batches_of(std::span<const Pick> picks) const;
  /// One view, cut as if each of this rank's examples had this size. Those of size 0 are left out. Two views with the
  /// same sizes are cut alike.
  nn::MicroBatches micro_batches(size_t view, std::span<const int64_t> sizes) const;
  /// The same for sequences that the task has made, one for each of this rank's examples. They meet the dropout of
  /// `view`.
  nn::MicroBatches micro_batches(data::TokenLists made, size_t view, std::span<const int64_t> sizes) const;
  /// The labels of the examples in a micro-batch of the first view, with their places in that micro-batch.
  std::vector<data::Label> labels_in(const nn::Sequences& input) const;

  // These take in all ranks, and come before any work that can run out of memory.
  /// Of what all ranks have alike on the host.
  at::Tensor to_device(const at::Tensor& tensor) const;
  /// The sum of each rank's own, but at least 1.
  at::Tensor count_all(int64_t own) const;
  /// The same for the number of the examples' labels.
  at::Tensor count_all_labels() const;
  /// [views * batch size, 2] int64, by row; zeros for a view that is not there.
  at::Tensor gather_tags(size_t views) const { return to_device(gather_host_tags(views)); }
  at::Tensor gather_host_tags(size_t views) const;
  /// [batch size, most] fp32: the examples' scores, and NaN past the last of each.
  at::Tensor gather_host_scores(int64_t most) const;
  /// [batch size] int64, never 0, from all ranks.
  at::Tensor gather_identities() const;

  /// Has `fill` write this rank's rows of fp32 zeros, then sums them over the ranks. It takes part even if `fill` runs
  /// out of memory; no other collective may follow work that can.
  at::Tensor gather(at::IntArrayRef shape, const std::function<void(const at::Tensor&)>& fill) const;

  /// Adds the gradient of `part`, which is a term of the logical batch's mean loss, and counts it in "loss". With
  /// `last`, this rank makes no further pass in this step, so its gradients leave as they become complete.
  void backward(const at::Tensor& part, bool last);
  /// The same from `gradient`, that of the mean loss by `output`. It counts nothing.
  void backward(const at::Tensor& output, const at::Tensor& gradient, bool last);

  /// Adds a term to a figure of the log, which is the sum over all ranks.
  void add_metric(const std::string& name, const at::Tensor& term);
  /// This rank's sums.
  Scores scores() const;

 private:
  /// Views count from `first_view` in the rows.
  nn::MicroBatches cut(std::span<const Pick> picks, size_t first_view) const;
  /// On the host.
  at::Tensor sum_over_ranks(const std::vector<int64_t>& own) const;

  const data::Batch& batch_;
  int64_t number_;
  Random random_;
  nn::Compute compute_;
  const distributed::Group& group_;
  distributed::Gradients& gradients_;
  double loss_scale_;
  std::vector<size_t> example_of_row_;  // for this rank's rows
  std::map<std::string, at::Tensor> sums_;
};

}  // namespace cognate::tasks
