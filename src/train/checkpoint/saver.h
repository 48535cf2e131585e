#pragma once

#include <functional>
#include <future>
#include <optional>

#include "formats/checkpoint.h"
#include "train/checkpoint/run_folder.h"

namespace cognate::train {

/// Writes and prunes a run's checkpoints on another thread, in the order asked for. From a GPU it writes a copy in host
/// memory. On the CPU it copies only what a step changes before its update, and the update waits for the rest.
class Saver {
 public:
  struct Contents {
    int64_t step;
    formats::TensorFiles tensors;
    std::function<void(const fs::path&)> add_others;  // it must use nothing that training changes
    std::optional<int64_t> best_step;
    nn::Tensors steady;  // those of the tensors that stay as they are until `wait_until_read`
    int64_t room;        // the bytes that copies may take on the CPU; if that is too few, `save` waits instead
  };

  /// `folder` must outlive it. Destroying it waits for what is under way.
  Saver(RunFolder& folder, at::Device device, int64_t keep) : folder_(folder), device_(device), keep_(keep) {}

  /// Waits for the checkpoint before, so that only one copy is held.
  void save(Contents contents);
  /// Returns once the tensors given to `save` may change.
  void wait_until_read();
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
  std::future<void> read_;
  std::future<void> pending_;
};

}  // namespace cognate::train
