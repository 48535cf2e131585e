#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "distributed/group.h"

namespace cognate::distributed {

/// The gradients of some parameters, as parts of one flat buffer that backward passes add to. Once a step it is summed
/// over the ranks, in buckets that leave while the last backward pass is still working on the layers before them.
class Gradients {
 public:
  static constexpr int64_t kBucketBytes = 16 << 20;

  /// Turns the parameters' gradients on.
  Gradients(std::vector<at::Tensor> parameters, const Group& group, int64_t bucket_bytes = kBucketBytes);
  Gradients(const Gradients&) = delete;
  Gradients& operator=(const Gradients&) = delete;
  ~Gradients();

  const at::Tensor& flat() const { return flat_; }

  /// The next backward pass is this rank's last of the step.
  void expect_last_pass();
  /// How many buckets have left in this step.
  size_t buckets_sent() const { return waits_.size(); }
  /// Sends the rest, and waits for all. Every rank calls it once for each try at a step, whatever passes it has made.
  void finish_sum();

 private:
  struct Bucket {
    at::Tensor values;
    int64_t parameters = 0;
    int64_t awaited = 0;
  };

  void note_complete(size_t bucket);

  std::vector<at::Tensor> parameters_;
  const Group& group_;
  at::Tensor flat_;
  std::vector<Bucket> buckets_;  // in the order in which every rank sends them
  std::mutex mutex_;
  bool last_pass_ = false;
  std::vector<std::function<void()>> waits_;
};

}  // namespace cognate::distributed
