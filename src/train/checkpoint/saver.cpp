#include "train/checkpoint/saver.h"

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "kernels/device.h"
#include "kernels/memory_pool.h"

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

/// False if there is no room for that.
bool copy_unless_steady(Saver::Contents& contents) {
  std::vector<at::Tensor*> changing;
  int64_t bytes = 0;
  for (auto& file : contents.tensors) {
    for (nn::NamedTensor& entry : file.second) {
      if (nn::holds(contents.steady, entry.tensor)) continue;
      changing.push_back(&entry.tensor);
      bytes += nn::bytes_of({entry});
    }
  }
  if (bytes > contents.room) return false;
  for (at::Tensor* tensor : changing) {
    *tensor = tensor->detach().clone();
    kernels::exempt_from_pool_limit(tensor->data_ptr());  // or a slow disk could change the plan of the next step
  }
  return true;
}

}  // namespace

void Saver::save(Contents contents) {
  finish();
  if (device_.is_cuda()) replace_by_host_copies(contents.tensors, device_);
  const bool is_safe = device_.is_cuda() || copy_unless_steady(contents);
  unproven_step_ = contents.step;
  std::promise<void> read;
  if (!device_.is_cuda()) read_ = read.get_future();
  queue([this, own = std::move(contents), promise = std::make_shared<std::promise<void>>(std::move(read))]() mutable {
    std::promise<void> done = std::move(*promise);  // an error breaks it, and that ends the wait too
    const fs::path checkpoint = formats::write_checkpoint(folder_.path(), own.step, own.tensors, own.add_others, [&] {
      own.tensors.clear();
      done.set_value();
    });
    if (own.best_step) folder_.mark_best(*own.best_step);
    spdlog::info("saved {}", printable(checkpoint.string()));
  });
  if (!is_safe) wait_until_read();
}

void Saver::wait_until_read() {
  if (read_.valid()) std::exchange(read_, {}).wait();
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
  pending_ = std::async(std::launch::async, [before = std::move(pending_), work = std::move(work)]() mutable {
    if (before.valid()) before.get();
    work();
  });
}

}  // namespace cognate::train
