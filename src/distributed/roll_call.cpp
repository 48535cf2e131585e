#include "distributed/roll_call.h"

#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <condition_variable>
#include <numeric>

namespace cognate::distributed {
namespace {

constexpr std::chrono::milliseconds kBetweenChecks{500};
constexpr std::chrono::seconds kTimeToAnswer{3};

std::string name_ranks(const std::vector<int>& ranks) { return fmt::format("rank {}", fmt::join(ranks, " and rank ")); }

}  // namespace

RollCall::RollCall(c10::intrusive_ptr<c10d::Store> store, Placement placement, std::chrono::seconds timeout)
    : store_(std::move(store)), placement_(std::move(placement)), timeout_(timeout) {
  store_->set(fmt::format("joined/{}", placement_.rank), "yes");
  std::vector<int> absent;
  try {
    absent = wait_for_all("joined/", timeout);
  } catch (const c10::Error&) {
    blame_store();
    throw std::runtime_error(verdict_.get());
  }
  if (!absent.empty()) {
    throw std::runtime_error(
        fmt::format("{} did not join within run.timeout ({} s); check that all {} were started, and can reach {}",
                    name_ranks(absent), timeout.count(), placement_.ranks, placement_.address));
  }
  thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

/// Returns the ranks that have not set their key in time.
std::vector<int> RollCall::wait_for_all(const std::string& prefix, std::chrono::seconds limit) const {
  std::vector<int> absent(placement_.ranks);
  std::iota(absent.begin(), absent.end(), 0);
  const auto is_present = [&](int rank) { return store_->check({prefix + std::to_string(rank)}); };
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!absent.empty() && std::chrono::steady_clock::now() < deadline) {
    if (is_present(absent.back())) {
      absent.pop_back();
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
  std::erase_if(absent, is_present);
  return absent;
}

void RollCall::watch(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  try {
    while (!never.wait_for(lock, stop, kBetweenChecks, [&] { return stop.stop_requested(); })) {
      if (alarmed_) store_->compareSet("alarm", "", reason_);
      if (!dismissed_ && store_->check({"alarm"})) return answer_and_judge();
    }
  } catch (const std::exception&) {
    if (!dismissed_) blame_store();
  }
}

void RollCall::answer_and_judge() {
  store_->set(fmt::format("answer/{}", placement_.rank), std::to_string(collectives_));
  const std::vector<int> silent = wait_for_all("answer/", kTimeToAnswer);
  std::vector<int64_t> counts(placement_.ranks, -1);
  for (int rank = 0; rank < placement_.ranks; ++rank) {
    if (std::ranges::count(silent, rank) == 0)
      counts[rank] = std::stoll(store_->get_to_str(fmt::format("answer/{}", rank)));
  }
  const auto furthest = std::ranges::max_element(counts);
  std::vector<int> behind;
  for (int rank = 0; rank < placement_.ranks; ++rank) {
    if (counts[rank] < *furthest) behind.push_back(rank);
  }
  std::string cause = fmt::format("the ranks cannot exchange data ({})", store_->get_to_str("alarm"));
  if (!behind.empty()) {
    cause = fmt::format("{} has stalled for longer than run.timeout ({} s)", name_ranks(behind), timeout_.count());
  }
  if (!silent.empty()) cause = fmt::format("{} has died or does not answer", name_ranks(silent));
  give_verdict(cause, furthest - counts.begin() == placement_.rank);
}

void RollCall::raise_alarm(const std::string& reason) {
  reason_ = reason;
  dismissed_ = false;
  alarmed_ = true;
  // The other thread gives the verdict, unless it hangs on a store whose host has stopped.
  if (verdict_.wait_for(kBetweenChecks + kTimeToAnswer + 2 * kCourtesy) != std::future_status::ready) blame_store();
  throw std::runtime_error(verdict_.get());
}

void RollCall::count_collective() {
  if (judging_) throw std::runtime_error(verdict_.get());
  ++collectives_;
}

void RollCall::blame_store() {
  give_verdict(
      fmt::format("{} has died or does not answer", placement_.launcher_hosts_store ? "the launcher" : "rank 0"),
      /*first_to_speak=*/false);
}

void RollCall::give_verdict(const std::string& cause, bool first_to_speak) {
  if (judging_.exchange(true)) return;
  if (!first_to_speak) std::this_thread::sleep_for(kCourtesy);
  // The others may still be reading the answers from this process's store.
  if (placement_.rank == 0) std::this_thread::sleep_for(2 * kBetweenChecks);
  const std::string message = fmt::format("{}, so the job stops; `cognate resume` continues it", cause);
  try {
    if (placement_.on_lost_rank) placement_.on_lost_rank(message);
    promised_verdict_.set_value(message);
  } catch (...) {
    promised_verdict_.set_exception(std::current_exception());
  }
}

}  // namespace cognate::distributed
