#include "kernels/memory_pool.h"

#include <c10/core/CPUAllocator.h>
#include <c10/core/impl/alloc_cpu.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <unordered_map>
#include <utility>

#include "base/memory.h"

namespace cognate::kernels {
namespace {

/// Hands out runs of whole pages: the smallest free run that fits, else new ones from the system.
class Pool final : public c10::Allocator {
 public:
  /// Never destroyed, since tensors may outlast any static object.
  static Pool& instance() {
    static auto* const pool = new Pool;
    return *pool;
  }

  c10::DataPtr allocate(size_t bytes) override {
    constexpr size_t kSmallest = 16 << 10;
    void* data = bytes < kSmallest ? c10::alloc_cpu(bytes) : take(whole_pages(static_cast<int64_t>(bytes)));
    return {data, data, release, at::kCPU};
  }
  c10::DeleterFnPtr raw_deleter() const override { return release; }
  void copy_data(void* to, const void* from, size_t count) const override { default_copy_data(to, from, count); }

  void set_size(int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    size_ = bytes;
  }
  void set_limit(int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    limit_ = bytes;
    limited_thread_ = std::this_thread::get_id();
  }

  void exempt(char* start) {
    const std::scoped_lock lock(mutex_);
    if (used_.contains(start) && exempt_.insert(start).second) exempt_bytes_ += used_[start];
  }

  void release_free_pages() {
    const std::scoped_lock lock(mutex_);
    while (!free_.empty()) {
      char* start = free_.begin()->first;
      munmap(start, remove_free(start));
    }
  }
  int64_t take_peak() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(peak_, used_bytes_);
  }

 private:
  int64_t whole_pages(int64_t bytes) const { return (bytes + page_ - 1) / page_ * page_; }

  static void release(void* data) {
    Pool& pool = instance();
    if (reinterpret_cast<uintptr_t>(data) % pool.page_ != 0 || !pool.put_back(static_cast<char*>(data))) {
      c10::free_cpu(data);
    }
  }

  char* take(int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    TORCH_CHECK_WITH(OutOfMemoryError,
                     bytes <= limit_ - (used_bytes_ - exempt_bytes_) || std::this_thread::get_id() != limited_thread_,
                     "a tensor of ", describe_bytes(bytes), " does not fit in the memory budget");
    char* start = nullptr;
    if (const auto fit = by_size_.lower_bound({bytes, nullptr}); fit != by_size_.end()) {
      start = cut(fit->second, bytes);
    } else {
      const int64_t needed = std::max(peak_, used_bytes_ + bytes);
      const int64_t size = size_ > 0 ? std::max(size_, used_bytes_ + bytes) : needed + needed / 4;
      // The smallest runs are the least likely to be of use.
      for (int64_t excess = 0; (excess = used_bytes_ + free_bytes_ + bytes - size) > 0;) {
        const int64_t part = std::min(by_size_.begin()->first, whole_pages(excess));
        munmap(cut(by_size_.begin()->second, part), part);
      }
      void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      TORCH_CHECK_WITH(OutOfMemoryError, mapped != MAP_FAILED, "the system has no ", describe_bytes(bytes), " to give");
      start = static_cast<char*>(mapped);
    }
    used_[start] = bytes;
    used_bytes_ += bytes;
    peak_ = std::max(peak_, used_bytes_);
    return start;
  }

  bool put_back(char* start) {
    const std::scoped_lock lock(mutex_);
    const auto entry = used_.extract(start);
    if (entry.empty()) return false;
    int64_t bytes = entry.mapped();
    used_bytes_ -= bytes;
    if (exempt_.erase(start) > 0) exempt_bytes_ -= bytes;
    if (free_.contains(start + bytes)) bytes += remove_free(start + bytes);
    if (auto before = free_.lower_bound(start); before != free_.begin()) {
      if (--before; before->first + before->second == start) {
        start = before->first;
        bytes += remove_free(start);
      }
    }
    add_free(start, bytes);
    return true;
  }

  /// Takes the first `bytes` of the free run at `start`.
  char* cut(char* start, int64_t bytes) {
    if (const int64_t rest = remove_free(start) - bytes; rest > 0) add_free(start + bytes, rest);
    return start;
  }

  void add_free(char* start, int64_t bytes) {
    free_[start] = bytes;
    by_size_.emplace(bytes, start);
    free_bytes_ += bytes;
  }

  int64_t remove_free(char* start) {
    const int64_t bytes = free_.extract(start).mapped();
    by_size_.erase({bytes, start});
    free_bytes_ -= bytes;
    return bytes;
  }

  const int64_t page_ = sysconf(_SC_PAGESIZE);
  std::mutex mutex_;
  std::unordered_map<char*, int64_t> used_;
  std::map<char*, int64_t> free_;
  std::set<std::pair<int64_t, char*>> by_size_;
  std::set<char*> exempt_;
  int64_t exempt_bytes_ = 0;
  int64_t used_bytes_ = 0;
  int64_t free_bytes_ = 0;
  int64_t peak_ = 0;
  int64_t size_ = 0;
  int64_t limit_ = INT64_MAX;
  std::thread::id limited_thread_;
};

}  // namespace

void use_memory_pool() { c10::SetCPUAllocator(&Pool::instance(), /*priority=*/1); }

PoolScope::PoolScope() : previous_(c10::GetCPUAllocator()) { c10::SetCPUAllocator(&Pool::instance(), /*priority=*/0); }

PoolScope::~PoolScope() {
  c10::SetCPUAllocator(previous_, /*priority=*/0);
  Pool::instance().set_size(0);
  Pool::instance().release_free_pages();
}

void keep_few_compiled_kernels() {
  setenv("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16", /*overwrite=*/0);
  setenv("LRU_CACHE_CAPACITY", "1", /*overwrite=*/0);  // LibTorch's own cache of the same kernels
}

void set_pool_size(int64_t bytes) { Pool::instance().set_size(bytes); }
int64_t take_pool_peak() { return Pool::instance().take_peak(); }
void exempt_from_pool_limit(void* data) { Pool::instance().exempt(static_cast<char*>(data)); }

PoolLimit::PoolLimit(int64_t bytes) { Pool::instance().set_limit(bytes); }
PoolLimit::~PoolLimit() { Pool::instance().set_limit(INT64_MAX); }

}  // namespace cognate::kernels
