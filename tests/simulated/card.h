#pragma once

// A device in host memory that a CPU-only LibTorch takes for CUDA. docs/building.md says what it catches.

#include <ATen/ATen.h>

#include <cstdint>
#include <functional>

#include "kernels/device.h"

namespace cognate::simulated {

/// From the environment.
struct Settings {
  int capability;
  int gpus;
  int64_t memory_bytes;
};
const Settings& settings();

/// This thread's.
at::Device& current_device();

void count_operation();
/// It is an operation too.
void count_attention_call();
/// The host waits for the device, which finishes all that is queued.
void synchronise();
bool is_idle();
/// For what the host must not see before it has waited.
void at_next_synchronisation(std::function<void()> finish);
kernels::GpuStatistics take_statistics();

void limit_memory(int64_t bytes);
/// The most that tensors have held since the cache was released, as a caching allocator would keep it.
int64_t reserved_bytes();
void release_cache();

/// A device tensor's pointers have this bit set, so that host code which reads through them crashes.
constexpr uintptr_t kDeviceBit = uintptr_t{1} << 62;

/// A CPU tensor on the same memory. It passes undefined tensors, and refuses those of the CPU.
at::Tensor on_host(const at::Tensor& x);
/// Takes over the memory of `host`, which counts against the card's. If that belongs to one of `inputs`, it is a view.
at::Tensor on_device(const at::Tensor& host, at::Device device, at::TensorList inputs = {});
/// After an operation has written to `host`, which came from `on_host(x)`, and may have resized it.
void follow_resize(const at::Tensor& x, const at::Tensor& host);

at::Allocator* pinned_allocator();
bool is_pinned(const at::Tensor& host);

}  // namespace cognate::simulated
