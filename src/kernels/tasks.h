#pragma once

#include <ATen/Parallel.h>

#include <atomic>

namespace cognate::kernels {

/// Calls `work(task)` for each of `count` tasks. Threads take the next as they finish, so one that shares its core with
/// a data worker holds up no other.
template <typename Work>
void for_each_task(int64_t count, const Work& work) {
  std::atomic<int64_t> next = 0;
  at::parallel_for(0, count, 1, [&](int64_t /*begin*/, int64_t /*end*/) {
    for (int64_t task = next++; task < count; task = next++) work(task);
  });
}

}  // namespace cognate::kernels
