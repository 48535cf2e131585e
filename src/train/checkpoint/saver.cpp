#include "train/checkpoint/saver.h"

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "kernels/device.h"

namespace cognate::train {
namespace {

/// Into pinned memory, with one wait for all.
void replace_by_host_copies(formats::TensorFiles& files, at::Device device) {
  for (auto& file : files) {
    for (auto& [name, tensor] : file.second) {
      tensor = tensor.detach().to(at::kCPU, tensor.scalar_type(), /*non_blocking=*/true, /*copy=*/true);
    }
  }
  kernels::wait_for_device(device);
}

}  // namespace

void Saver::save(Contents contents) {
  finish();
  if (device_.is_cuda()) replace_by_host_copies(contents.tensors, device_);
  unproven_step_ = contents.step;
  queue([this, own = std::move(contents)] {
    const fs::path checkpoint = formats::write_checkpoint(folder_.path(), own.step, own.tensors, own.add_others);
    if (own.best_step) folder_.mark_best(*own.best_step);
    spdlog::info("saved {}", printable(checkpoint.string()));
  });
}

void Saver::note_that_training_continued() {
  if (const std::optional<int64_t> step = std::exchange(unproven_step_, std::nullopt)) {
    queue([this, step] { folder_.prune_checkpoints(formats::checkpoint_folder(folder_.path(), *step), keep_); });
  }
}

void Saver::check() {
  if (pending_.valid() && pending_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) finish();
}

void Saver::finish() {
  if (pending_.valid()) pending_.get();
}

void Saver::queue(std::function<void()> work) {
  if (!device_.is_cuda()) return work();
  pending_ = std::async(std::launch::async, [before = std::move(pending_), work = std::move(work)]() mutable {
    if (before.valid()) before.get();
    work();
  });
}

}  // namespace cognate::train
