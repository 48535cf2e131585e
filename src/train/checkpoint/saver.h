#pragma once

#include <functional>
#include <future>
#include <optional>

#include "formats/checkpoint.h"
#include "train/checkpoint/run_folder.h"

namespace cognate::train {

/// Writes and prunes a run's checkpoints, in the order asked for. While a GPU trains, another thread does that from a
/// copy in host memory. On the CPU the budget has no room for a copy, so each call does its work at once.
class Saver {
 public:
  struct Contents {
    int64_t step;
    formats::TensorFiles tensors;
    std::function<void(const fs::path&)> add_others;  // it must use nothing that training changes
    std::optional<int64_t> best_step;
  };

  /// `folder` must outlive it. Destroying it waits for what is under way.
  Saver(RunFolder& folder, at::Device device, int64_t keep) : folder_(folder), device_(device), keep_(keep) {}

  /// Waits for the checkpoint before, so that only one copy is held.
  void save(Contents contents);
  /// An update may ruin the weights, so old checkpoints are deleted only once training has continued from the newest.
  void note_that_training_continued();
  /// Throws what the other thread has thrown, if it has finished.
  void check();
  /// The same, after waiting for it.
  void finish();

 private:
  void queue(std::function<void()> work);

  RunFolder& folder_;
  at::Device device_;
  int64_t keep_;
  std::optional<int64_t> unproven_step_;
  std::future<void> pending_;
};

}  // namespace cognate::train
