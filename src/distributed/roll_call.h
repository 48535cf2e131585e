#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <string>
#include <thread>
#include <torch/csrc/distributed/c10d/Store.hpp>
#include <vector>

#include "distributed/placement.h"

namespace cognate::distributed {

/// Finds out which rank is to blame when a collective fails, which the backends do not say. On an alarm, a thread of
/// each rank that is alive tells the store how far that rank has come; the verdict names those that did
/// not answer or are behind.
class RollCall {
 public:
  /// Waits until every rank has joined, or throws with the numbers of those that have not. It takes `store` for itself.
  RollCall(c10::intrusive_ptr<c10d::Store> store, Placement placement, std::chrono::seconds timeout);

  /// Throws the verdict, if there is one.
  void count_collective();
  /// Throws the verdict, once there is one.
  [[noreturn]] void raise_alarm(const std::string& reason);
  /// From now on, a store that has gone is no fault.
  void dismiss() { dismissed_ = true; }

 private:
  void watch(const std::stop_token& stop);
  void answer_and_judge();
  std::vector<int> wait_for_all(const std::string& prefix, std::chrono::seconds limit) const;
  /// Only the first counts.
  void give_verdict(const std::string& cause, bool first_to_speak);
  void blame_store();

  c10::intrusive_ptr<c10d::Store> store_;
  Placement placement_;
  std::chrono::seconds timeout_;
  std::atomic<int64_t> collectives_ = 0;
  std::atomic<bool> alarmed_ = false;
  std::atomic<bool> dismissed_ = false;
  std::string reason_;  // written before `alarmed_`
  std::atomic<bool> judging_ = false;
  std::promise<std::string> promised_verdict_;
  std::shared_future<std::string> verdict_ = promised_verdict_.get_future();
  std::jthread thread_;
};

/// How long a rank waits before it reports what another has probably reported, and ended the job for, already.
constexpr std::chrono::seconds kCourtesy{2};

}  // namespace cognate::distributed
