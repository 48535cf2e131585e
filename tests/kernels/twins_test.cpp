// Each fast kernel against its plain twin, in values and gradients, on every instruction set that this CPU has.

#include <ATen/ATen.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "base/random.h"
#include "kernels/attention.h"
#include "kernels/lstm.h"
#include "support/twins.h"

namespace cognate::kernels {
namespace {

using test::expect_twins;
using test::input;

class Twins : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override {
    if ((hwy::SupportedTargets() & GetParam()) == 0) GTEST_SKIP() << "this CPU lacks " << hwy::TargetName(GetParam());
    hwy::SetSupportedTargetsForTest(GetParam());
    at::manual_seed(0);
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  static Dropout noise(int64_t rows, double rate) {
    return {at::randint(INT32_MIN, INT32_MAX, {rows}, at::kInt), rate, 7};
  }

  Random random{0};
};

TEST_P(Twins, Dropout) {
  for (const int64_t width : {1, 7, 16, 133}) {
    const at::Tensor x = input({300, width});
    const at::Tensor residual = input({300, width});
    const Dropout masks = noise(300, 0.3);
    const at::Tensor factors = masks.factors(width);
    expect_twins(dropout(x, masks), x * factors, {x});
    expect_twins(dropout_add(x, residual, masks), x * factors + residual, {x, residual});
    expect_twins(relu_dropout(x.clone(), masks), x.relu() * factors, {x});
  }
}

TEST_P(Twins, DropoutMasksHaveTheirRateAndAreIndependent) {
  const Dropout masks = noise(1000, 0.1);
  const auto dropped = [](const Dropout& site) { return dropout(at::ones({1000, 500}), site).eq(0).to(at::kDouble); };
  const at::Tensor first = dropped(masks.at(0));
  EXPECT_NEAR(first.mean().item<double>(), 0.1, 0.002);
  for (const at::Tensor& other :
       {dropped(masks.at(1)), dropped(masks.at(0).at(0)), first.roll(1, 0), first.roll(1, 1)}) {
    EXPECT_NEAR((first * other).mean().item<double>(), 0.01, 0.0006);
  }
}

TEST_P(Twins, Attention) {
  for (int trial = 0; trial < 24; ++trial) {
    AttentionLayout layout{{0}, {0}, 1 + trial % 3, trial % 4 == 3};
    for (int sequence = 0; sequence < 3; ++sequence) {
      const auto keys = static_cast<int64_t>(1 + random.below(sequence == 0 ? 300 : 20));
      layout.key_offsets.push_back(layout.key_offsets.back() + keys);
      const auto queries = static_cast<int64_t>(1 + random.below(layout.causal ? keys : 110));
      layout.query_offsets.push_back(layout.query_offsets.back() + queries);
    }
    const int64_t width = layout.heads * random.pick(std::array{2, 20, 64, 136});
    const at::Tensor q = input({layout.query_offsets.back(), width}, trial % 5 == 0 ? 20 : 1);
    const at::Tensor both = input({layout.key_offsets.back(), 2 * width});
    const auto k = [&] { return both.slice(1, 0, width); };
    const auto v = [&] { return both.slice(1, width); };
    const Dropout masks = noise(q.size(0), trial % 2 == 0 ? 0.25 : 0);
    SCOPED_TRACE(trial);
    expect_twins(attention(q, k(), v(), layout, masks), plain_attention(q, k(), v(), layout, masks), {q, both});
  }
}

TEST_P(Twins, Lstm) {
  for (const std::vector<int64_t>& offsets : {std::vector<int64_t>{0, 1}, {0, 3, 4, 40, 43, 60}}) {
    for (const int64_t width : {3, 40}) {
      const at::Tensor x = input({offsets.back(), 5});
      const LstmWeights weights{input({4 * width, 5}), input({4 * width, width}, 0.2), input({4 * width}),
                                input({4 * width})};
      for (const bool reverse : {false, true}) {
        expect_twins(lstm(x, offsets, weights, reverse), plain_lstm(x, offsets, weights, reverse),
                     {x, weights.input, weights.recurrent, weights.input_bias, weights.recurrent_bias});
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, Twins, testing::Values(HWY_AVX3, HWY_AVX2, HWY_STATIC_TARGET),
                         [](const auto& target) { return hwy::TargetName(target.param); });

}  // namespace
}  // namespace cognate::kernels
