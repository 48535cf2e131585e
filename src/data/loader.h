#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "base/random.h"
#include "base/tally.h"
#include "data/order.h"
#include "data/packing.h"

namespace cognate::data {

/// A record made ready for a model.
struct Example {
  /// Equal for examples that must never be each other's negatives.
  uint64_t identity = 0;
  std::vector<Tokens> views;
  Tally tally;
};

struct Batch {
  std::vector<Example> examples;
  uint64_t epoch = 0;  // of its last example, from 0
  uint64_t end = 0;    // the position after its last example
  CorpusMark mark;
};

/// Called from several threads at once.
using Prepare = std::function<Example(const Record&, const Random&)>;

struct LoaderOptions {
  uint64_t seed;
  uint64_t start;  // the first position
  uint64_t end;    // the last batch is cut short here
  uint64_t batch_size;
  int64_t workers;  // with none, `next` does the work
};

/// Prepares batches on worker threads, a few ahead of their use. The batches do not depend on the number of workers.
class Loader {
 public:
  Loader(const ExampleOrder& order, Prepare prepare, LoaderOptions options);
  ~Loader();

  /// Throws what reading or preparing this batch threw. Not to be called at the end.
  Batch next();

 private:
  Batch make(uint64_t start) const;
  void work(const std::stop_token& stop);

  const ExampleOrder& order_;
  Prepare prepare_;
  LoaderOptions options_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  uint64_t claimed_;
  uint64_t consumed_;
  std::map<uint64_t, std::future<Batch>> pending_;  // by first position
  std::vector<std::jthread> workers_;
};

}  // namespace cognate::data
