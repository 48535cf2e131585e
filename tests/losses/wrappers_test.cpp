#include "losses/wrappers.h"

#include <ATen/ATen.h>
#include <gtest/gtest.h>

#include "losses/cross_entropy.h"
#include "losses/info_nce.h"

namespace cognate::losses {
namespace {

constexpr double kTemperature = 0.5;

/// Row i has the group and the content i.
TaggedVectors numbered_side(int64_t rows) {
  return {at::randn({rows, 8}).requires_grad_(), at::arange(1, rows + 1).unsqueeze(1).repeat({1, 2})};
}

at::Tensor diagonal_cross_entropy(const at::Tensor& queries, const at::Tensor& candidates) {
  return -(queries.mm(candidates.t()) / kTemperature).log_softmax(1).diagonal().sum();
}

TEST(Losses, WrapEachOther) {
  at::manual_seed(0);
  const TaggedVectors queries = numbered_side(5);
  const TaggedVectors candidates = numbered_side(9);
  const Weighted loss(std::make_unique<BothWays>(std::make_unique<GroupInfoNce>(kTemperature)), 3);
  const at::Tensor expected = 3 * (diagonal_cross_entropy(queries.vectors, candidates.vectors) +
                                   diagonal_cross_entropy(candidates.vectors.slice(0, 0, 5), queries.vectors));
  expected.backward();
  const at::Tensor gradient = std::exchange(candidates.vectors.mutable_grad(), {});

  const at::Tensor sum = loss(queries, candidates).sum;
  sum.backward();
  EXPECT_TRUE(at::allclose(sum, expected, 1e-5));
  EXPECT_TRUE(at::allclose(candidates.vectors.grad(), gradient, 1e-4, 1e-4));
}

TEST(Losses, MatryoshkaCutsTheQueueToo) {
  at::manual_seed(0);
  const auto unit = [](const at::Tensor& x, int64_t width) { return kernels::l2_normalize(x.slice(1, 0, width)); };
  const at::Tensor queries = unit(at::randn({5, 8}), 8);
  const at::Tensor keys = unit(at::randn({5, 8}), 8);
  const at::Tensor older = unit(at::randn({6, 8}), 8);
  KeyQueue queue(10, 8);
  queue.clear();
  queue.push({older, at::arange(11, 17)});
  double expected = 0;
  for (const int64_t width : {8, 3}) {
    const at::Tensor own = (unit(queries, width) * unit(keys, width)).sum(1, /*keepdim=*/true);
    const at::Tensor logits = at::cat({own, unit(queries, width).mm(unit(older, width).t())}, 1) / kTemperature;
    expected -= logits.log_softmax(1).select(1, 0).sum().item<double>();
  }
  const Matryoshka loss(std::make_unique<QueueInfoNce>(queue, kTemperature), {3});
  EXPECT_NEAR(loss({queries}, {keys, at::arange(1, 6)}).sum.item<double>(), expected, 1e-4);
}

TEST(Losses, CrossEntropyScoresEachClassVector) {
  at::manual_seed(0);
  const at::Tensor states = at::randn({6, 8});
  const at::Tensor classes = at::randn({4, 8});
  const at::Tensor bias = at::randn({4});
  const at::Tensor targets = at::randint(4, {6}, at::kLong);
  const at::Tensor logits = at::linear(states, classes, bias);
  const auto [sum, correct] = CrossEntropy(bias)({states, targets}, {classes});
  EXPECT_TRUE(at::allclose(sum, 6 * at::cross_entropy_loss(logits, targets), 1e-5));
  EXPECT_EQ(correct.item<int64_t>(), logits.argmax(1).eq(targets).sum().item<int64_t>());
}

}  // namespace

}  // namespace cognate::losses
