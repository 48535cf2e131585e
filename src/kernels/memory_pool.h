#pragma once

// The allocator of CPU tensors. With shapes that vary from step to step, malloc either lets resident memory creep or
// faults every buffer in afresh. This one keeps freed pages for reuse, up to a stated amount.

#include <cstdint>

namespace c10 {
struct Allocator;
}

namespace cognate::kernels {

/// For the rest of the process.
void use_memory_pool();

/// The same for as long as this lasts, unless the process has chosen an allocator. The pool then gives up its free
/// pages.
class PoolScope {
 public:
  PoolScope();
  PoolScope(const PoolScope&) = delete;
  PoolScope& operator=(const PoolScope&) = delete;
  ~PoolScope();

 private:
  c10::Allocator* previous_;
};

/// On a CPU with 16-bit instructions, oneDNN compiles a kernel for each shape of product, and by default keeps a
/// thousand: hundreds of megabytes, of shapes that never come again. Call this before any thread starts.
void keep_few_compiled_kernels();
constexpr int64_t kCompiledKernelBytes = 16'000'000;

/// Freed pages are kept only while the pool holds no more than this in all. Until it is set, that is a quarter over the
/// most that tensors have held.
void set_pool_size(int64_t bytes);

/// The most that tensors have held since the last call. Those under 16 KiB come from malloc, and do not count.
int64_t take_pool_peak();

/// From now on, no PoolLimit counts the memory of the tensor that starts at `data`.
void exempt_from_pool_limit(void* data);

/// While this lasts, an allocation on this thread that would take tensors over `bytes` throws c10::OutOfMemoryError.
class PoolLimit {
 public:
  explicit PoolLimit(int64_t bytes);
  PoolLimit(const PoolLimit&) = delete;
  PoolLimit& operator=(const PoolLimit&) = delete;
  ~PoolLimit();
};

}  // namespace cognate::kernels
