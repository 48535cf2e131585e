#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "data/sampling/batching.h"

namespace cognate::data {

struct LoaderOptions {
  uint64_t seed = 0;
  Cursor start{};
  uint64_t end = UINT64_MAX;  // the last batch is cut short at this position
  int64_t workers = 0;        // with none, `next` does the work
  int rank = 0;
  int ranks = 1;
  /// How a view's work grows with its length n: as n + quadratic_work * n * n.
  double quadratic_work = 0;
  /// The workers stay this many examples ahead, rounded up to whole batches.
  int64_t ahead = kUsualAhead;

  static constexpr int64_t kUsualAhead = 128;
};

/// Prepares this rank's share of each batch on worker threads, ahead of its use. The workers share one batch at a
/// time, so a large one is ready soon and few are held. The batches do not depend on the number of workers.
class Loader {
 public:
  Loader(const Batching& batching, Prepare prepare, LoaderOptions options);
  ~Loader();

  /// Throws what reading or preparing this batch threw. Not to be called at the end.
  Batch next();

  /// Waits for the workers to end, and drops what they had prepared.
  void stop();
  /// After `stop`.
  void start(const Cursor& from);

 private:
  struct Pending {
    Batch batch;
    std::vector<ExampleOrder::Place> places;  // of the share
    size_t claimed = 0;
    size_t done = 0;
    std::exception_ptr failure;
  };

  Pending cut_next();
  Example make(ExampleOrder::Place place);
  /// Does one piece of work, if there is any, with `lock` released meanwhile.
  bool work(std::unique_lock<std::mutex>& lock);

  const Batching& batching_;
  Prepare prepare_;
  LoaderOptions options_;
  Cursor cursor_;  // belongs to the thread that is cutting
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::mutex large_mutex_;
  bool may_cut_ = true;
  std::deque<Pending> pending_;
  std::vector<std::jthread> workers_;
};

}  // namespace cognate::data
