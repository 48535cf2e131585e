#include "distributed/gradients.h"

#include <ATen/ATen.h>
#include <gtest/gtest.h>

#include "kernels/recompute.h"

namespace cognate::distributed {
namespace {

TEST(Gradients, BucketsLeaveDuringTheLastPassAndOnlyWhenComplete) {
  const Group alone;
  const std::vector<at::Tensor> weights{at::full({16}, 2.0), at::full({16}, 3.0), at::full({16}, 5.0)};
  Gradients gradients(weights, alone, /*bucket_bytes=*/64);
  std::vector<size_t> sent_before_first_layer;
  const auto backward = [&] {
    const at::Tensor first = at::ones({16}) * weights[0];
    first.register_hook([&](const at::Tensor&) { sent_before_first_layer.push_back(gradients.buckets_sent()); });
    // The first weight is used inside the recomputed part too.
    const auto block = [&](const at::Tensor& x) { return x * weights[0] * weights[1]; };
    (kernels::recompute(block, first, {weights[0], weights[1]}) * weights[2]).sum().backward();
  };
  backward();
  gradients.expect_last_pass();
  backward();
  EXPECT_EQ(sent_before_first_layer, (std::vector<size_t>{0, 2}));
  EXPECT_EQ(gradients.buckets_sent(), 3U);
  gradients.finish_sum();
  EXPECT_TRUE(gradients.flat().equal(2 * at::tensor({12.0F, 20.0F, 60.0F}).repeat_interleave(16)));
}

}  // namespace
}  // namespace cognate::distributed
