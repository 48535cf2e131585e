#include "kernels/memory_pool.h"

#include <ATen/ATen.h>
#include <gtest/gtest.h>

#include "base/memory.h"
#include "base/random.h"

namespace cognate::kernels {
namespace {

/// Every tensor test runs on the pool, as the command does.
const bool kPoolInUse = (use_memory_pool(), true);

TEST(MemoryPool, KeepsTensorsApartAndResidentMemoryWithinItsSize) {
  take_pool_peak();
  const int64_t size = take_pool_peak() + 40'000'000;
  at::full({1 << 20}, 1.0).eq(1).all();  // loads the code and starts the threads
  set_pool_size(size);
  const uint64_t before = resident_bytes();
  Random random(0);
  std::array<at::Tensor, 16> held;
  for (int turn = 0; turn < 2000; ++turn) {
    const uint64_t slot = random.below(held.size());
    ASSERT_TRUE(!held[slot].defined() || held[slot].eq(static_cast<double>(slot)).all().item<bool>());
    held[slot].reset();
    held[slot] =
        at::full({static_cast<int64_t>(random.below(random.chance(0.5) ? 9000 : 600'000))}, static_cast<double>(slot));
  }
  EXPECT_LT(resident_bytes(), before + 45'000'000);
  set_pool_size(0);
}

TEST(MemoryPool, ThrowsPastItsLimit) {
  take_pool_peak();
  {
    const PoolLimit limit(take_pool_peak() + 1'000'000);
    const at::Tensor first = at::empty({600'000}, at::kByte);
    EXPECT_THROW(at::empty({600'000}, at::kByte), c10::OutOfMemoryError);
    exempt_from_pool_limit(first.data_ptr());
    EXPECT_NO_THROW(at::empty({600'000}, at::kByte));
  }
  EXPECT_NO_THROW(at::empty({2'000'000}, at::kByte));
}

}  // namespace
}  // namespace cognate::kernels
