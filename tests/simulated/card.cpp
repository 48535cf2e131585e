#include "simulated/card.h"

#include <spdlog/fmt/fmt.h>

#include <charconv>
#include <cstdlib>
#include <mutex>

#include "base/memory.h"

namespace cognate::simulated {
namespace {

struct State {
  std::mutex mutex;
  int64_t operations = 0;
  int64_t attention_calls = 0;
  int64_t synchronisations = 0;
  bool idle = true;
  std::vector<std::function<void()>> unfinished;
  int64_t live = 0;
  int64_t peak = 0;
  int64_t reserved = 0;
  int64_t limit = INT64_MAX;
};

State& the_state() {
  static auto* const state = new State;  // tensors in static objects outlive a plain one
  return *state;
}

template <typename Use>
auto with_state(const Use& use) {
  const std::scoped_lock lock(the_state().mutex);
  return use(the_state());
}

int64_t read_setting(const char* name, int64_t usual, int64_t least, int64_t most) {
  const char* text = std::getenv(name);
  if (text == nullptr || *text == 0) return usual;
  const std::optional<int64_t> value = parse_bytes(text);
  if (value && *value >= least && *value <= most) return *value;
  std::fputs(fmt::format("error: {} is {}; it takes a number from {} to {}\n", name, text, least, most).c_str(),
             stderr);
  std::_Exit(2);
}

/// What a device's storage points to.
class Allocation {
 public:
  explicit Allocation(c10::Storage host) : host_(std::move(host)), bytes_(static_cast<int64_t>(host_.nbytes())) {
    with_state([&](State& state) {
      TORCH_CHECK_WITH(OutOfMemoryError, state.live + bytes_ <= std::min(state.limit, settings().memory_bytes),
                       "CUDA out of memory. Tried to allocate ", bytes_, " bytes beside ", state.live);
      state.live += bytes_;
      state.peak = std::max(state.peak, state.live);
      state.reserved = std::max(state.reserved, state.live);
    });
  }
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation() {
    with_state([&](State& state) { state.live -= bytes_; });
  }

  static c10::DataPtr make(const c10::Storage& host, at::Device device) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is meant to be unusable
    auto* marked = reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(host.data()) | kDeviceBit);
    return {marked, new Allocation(host), [](void* own) { delete static_cast<Allocation*>(own); }, device};
  }

  static const c10::Storage& host_of(const at::Tensor& x) {
    return static_cast<const Allocation*>(x.storage().data_ptr().get_context())->host_;
  }

 private:
  c10::Storage host_;
  int64_t bytes_;
};

void take_shape(const at::Tensor& x, const at::Tensor& from) {
  x.unsafeGetTensorImpl()->set_sizes_and_strides(from.sizes(), from.strides(), from.storage_offset());
}

at::Tensor shaped_like(const at::Tensor& like, c10::Storage storage, c10::DispatchKey key) {
  at::Tensor x = at::detail::make_tensor<c10::TensorImpl>(std::move(storage), c10::DispatchKeySet(key), like.dtype());
  take_shape(x, like);
  return x;
}

void free_pinned(void* memory) { std::free(memory); }

struct PinnedAllocator final : at::Allocator {
  c10::DataPtr allocate(size_t bytes) override {
    void* memory = std::malloc(bytes);
    return {memory, memory, free_pinned, at::kCPU};
  }
  void copy_data(void* to, const void* from, size_t bytes) const override { default_copy_data(to, from, bytes); }
};

}  // namespace

const Settings& settings() {
  static const Settings read{static_cast<int>(read_setting("COGNATE_SIMULATED_CAPABILITY", 90, 50, 129)),
                             static_cast<int>(read_setting("COGNATE_SIMULATED_GPUS", 1, 0, 16)),
                             read_setting("COGNATE_SIMULATED_MEMORY", 11'000'000'000, 1, int64_t{1} << 40)};
  return read;
}

at::Device& current_device() {
  thread_local at::Device device(at::kCUDA, 0);
  return device;
}

void count_operation() {
  with_state([](State& state) {
    ++state.operations;
    state.idle = false;
  });
}

void count_attention_call() {
  count_operation();
  with_state([](State& state) { ++state.attention_calls; });
}

void synchronise() {
  const auto unfinished = with_state([](State& state) {
    ++state.synchronisations;
    state.idle = true;
    return std::exchange(state.unfinished, {});
  });
  for (const auto& finish : unfinished) finish();
}

bool is_idle() {
  return with_state([](const State& state) { return state.idle; });
}

void at_next_synchronisation(std::function<void()> finish) {
  with_state([&](State& state) { state.unfinished.push_back(std::move(finish)); });
}

kernels::GpuStatistics take_statistics() {
  return with_state([](State& state) {
    return kernels::GpuStatistics{{"device_operations", std::exchange(state.operations, 0)},
                                  {"attention_calls", std::exchange(state.attention_calls, 0)},
                                  {"synchronisations", std::exchange(state.synchronisations, 0)},
                                  {"peak_tensor_bytes", std::exchange(state.peak, state.live)}};
  });
}

void limit_memory(int64_t bytes) {
  with_state([&](State& state) { state.limit = bytes; });
}

int64_t reserved_bytes() {
  return with_state([](const State& state) { return state.reserved; });
}

void release_cache() {
  with_state([](State& state) { state.reserved = state.live; });
}

at::Tensor on_host(const at::Tensor& x) {
  if (!x.defined()) return x;
  TORCH_CHECK(x.is_cuda(), "expected a tensor on the GPU, but ", x.sizes(), " is on ", x.device());
  return shaped_like(x, Allocation::host_of(x), c10::DispatchKey::CPU);
}

at::Tensor on_device(const at::Tensor& host, at::Device device, at::TensorList inputs) {
  if (!host.defined()) return host;
  for (const at::Tensor& input : inputs) {
    if (Allocation::host_of(input).is_alias_of(host.storage())) {
      return shaped_like(host, input.storage(), c10::DispatchKey::CUDA);
    }
  }
  c10::Storage storage({}, host.storage().nbytes(), Allocation::make(host.storage(), device), /*allocator=*/nullptr,
                       /*resizable=*/false);
  return shaped_like(host, std::move(storage), c10::DispatchKey::CUDA);
}

void follow_resize(const at::Tensor& x, const at::Tensor& host) {
  if (x.storage().nbytes() != host.storage().nbytes()) {
    x.storage().set_data_ptr_noswap(Allocation::make(host.storage(), x.device()));
    x.storage().set_nbytes(host.storage().nbytes());
  }
  if (x.sizes() != host.sizes() || x.strides() != host.strides()) take_shape(x, host);
}

at::Allocator* pinned_allocator() {
  static PinnedAllocator allocator;
  return &allocator;
}

bool is_pinned(const at::Tensor& host) { return host.storage().data_ptr().get_deleter() == free_pinned; }

}  // namespace cognate::simulated
