#include "losses/key_queue.h"

#include <ATen/ATen.h>
#include <gtest/gtest.h>

namespace cognate::losses {
namespace {

TEST(KeyQueue, WrapsForAnyBatchSize) {
  constexpr int64_t kSize = 10;
  for (const int64_t batch : {1, 3, 10, 23}) {
    KeyQueue queue(kSize, 2);
    queue.clear();
    std::vector<int64_t> expected(kSize);
    for (int64_t pushed = 0; pushed < 50; pushed += batch) {
      EXPECT_DOUBLE_EQ(queue.fill(), std::min(1.0, static_cast<double>(pushed) / kSize));
      const at::Tensor identities = at::arange(pushed + 1, pushed + batch + 1);
      queue.push({identities.unsqueeze(1).expand({batch, 2}).to(at::kFloat), identities});
      for (int64_t key = pushed; key < pushed + batch; ++key) expected[key % kSize] = key + 1;
      EXPECT_TRUE(queue.slots().identities.equal(at::tensor(expected)));
      EXPECT_TRUE(queue.slots().vectors.select(1, 1).equal(at::tensor(expected).to(at::kFloat)));
    }
  }
}

}  // namespace
}  // namespace cognate::losses
