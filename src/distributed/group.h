#pragma once

#include <ATen/core/Tensor.h>

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "distributed/placement.h"

namespace cognate::distributed {

/// The ranks of a job. All must make the same calls in the same order; for a group of one they do nothing. Tensors on a
/// GPU travel by NCCL, and all else by Gloo, which waits for no device. If a rank dies, or keeps the others waiting
/// past the time-out, the next collective throws with its number.
class Group {
 public:
  /// This process alone.
  Group();
  /// With `even_alone`, a group of one goes through the backends too, which lets one GPU test NCCL.
  Group(const Placement& placement, at::Device device, std::chrono::seconds timeout, bool even_alone = false);
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group();

  int rank() const { return rank_; }
  int size() const { return size_; }
  /// Rank 0, which alone writes.
  bool leads() const { return rank_ == 0; }
  /// How many ranks share this host.
  int local_size() const { return local_size_; }

  /// Starts summing `tensor` over the ranks, in place, and gives what waits for that.
  std::function<void()> start_sum(const at::Tensor& tensor) const;
  void sum(const at::Tensor& tensor) const { start_sum(tensor)(); }
  /// From rank 0, in place.
  void broadcast(const at::Tensor& tensor) const;
  std::string broadcast(const std::string& bytes) const;
  /// Each rank's, by rank.
  std::vector<std::string> gather(const std::string& bytes) const;
  std::vector<int64_t> gather(int64_t number) const;
  void barrier() const { gather(0); }

  /// How long this rank has waited for collectives so far, with its own device idle.
  double seconds_waited() const;

  /// Tells hosts apart.
  static std::string host_name();

 private:
  struct Links;
  /// False if a rank has gone.
  bool close_links() const noexcept;
  std::vector<at::Tensor> gather_tensors(const at::Tensor& own) const;

  int rank_ = 0;
  int size_ = 1;
  int local_size_ = 1;
  std::unique_ptr<Links> links_;
};

}  // namespace cognate::distributed
