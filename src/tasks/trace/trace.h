#pragma once

#include "tasks/finetune/finetuning.h"
#include "tasks/trace/link_head.h"
#include "tasks/trace/spec.h"

namespace cognate::tasks {

/// What the architectures for linking issues to commits share. An example is a link.
class Trace : public Finetuning {
 protected:
  /// It reads all the links, so that none is ever a negative.
  explicit Trace(const TaskContext& given);

  /// The group is the issue, and the content is the commit.
  static data::Tags link_of(const data::Record& record);
  bool is_linked(const data::Tags& pair) const;
  int64_t link_bytes() const { return 8 * std::ssize(links_); }

  const LinkHead& head() const { return model().part<LinkHead>(); }
  const std::string& pooling() const { return model().description().compared_pooling(); }
  int64_t negatives() const { return context().options.own.get<TraceOptions>().negatives; }
  int64_t hard_negatives() const { return (negatives() + 1) / 2; }
  int64_t random_negatives() const { return negatives() / 2; }

  /// The logistic loss of `odds` [pairs], and how many are right, as shares of a step's. `linked` is boolean. Links and
  /// negatives weigh the same in all.
  std::array<at::Tensor, 2> loss(const at::Tensor& odds, const at::Tensor& linked, int64_t batch_size) const;

 private:
  std::vector<uint64_t> links_;  // hashes, in order
};

std::unique_ptr<Task> make_cross_trace(const TaskContext& context);

/// A cross-encoder's input, from the two sides' own. The longer side is cut first.
tokenize::Encoded join_sides(const models::Description& description, std::span<const int32_t> issue,
                             std::span<const int32_t> commit);

}  // namespace cognate::tasks
