// Each fast kernel against its plain twin, in values and gradients, on every instruction set that this CPU has.

#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "base/random.h"
#include "kernels/attention.h"
#include "kernels/gated/gate.h"
#include "kernels/gated/rotary.h"
#include "kernels/gelu.h"
#include "kernels/lstm/lstm.h"
#include "kernels/norm.h"
#include "support/instruction_sets.h"
#include "support/twins.h"

namespace cognate::kernels {
namespace {

using test::expect_twins;
using test::input;

class Twins : public test::OnEachInstructionSet {
 protected:
  static Dropout noise(int64_t rows, double rate) {
    return {at::randint(INT32_MIN, INT32_MAX, {rows}, at::kInt), rate, 7};
  }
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

TEST_P(Twins, AttentionWithWindowsAndGroupedKeys) {
  for (int trial = 0; trial < 24; ++trial) {
    std::vector<int64_t> offsets{0};
    for (const uint64_t longest : {400, 3, 40})
      offsets.push_back(offsets.back() + 1 + static_cast<int64_t>(random.below(longest)));
    const int64_t window = random.pick(std::array{0, 1, 7, 64, 130});
    const int64_t key_heads = 1 + trial % 2;
    const AttentionLayout layout{offsets, offsets, key_heads * (1 + trial % 3), window == 0, window};
    const int64_t head = random.pick(std::array{2, 20, 32});
    const at::Tensor q = input({offsets.back(), layout.heads * head}, trial % 5 == 0 ? 20 : 1);
    const at::Tensor k = input({offsets.back(), key_heads * head});
    const at::Tensor v = input(k.sizes());
    const Dropout masks = noise(q.size(0), trial % 4 == 0 ? 0.25 : 0);
    SCOPED_TRACE(trial);
    expect_twins(attention(q, k, v, layout, masks), plain_attention(q, k, v, layout, masks), {q, k, v});
  }
}

TEST_P(Twins, Gates) {
  for (const int64_t width : {1, 7, 16, 133}) {
    const at::Tensor gates = input({70, width}, width == 7 ? 100 : 3);
    const at::Tensor values = input({70, width});
    expect_twins(gate({gates, values}, Gating::kSilu), at::silu(gates) * values, {gates, values});
    expect_twins(gate({at::cat({gates, values}, 1)}, Gating::kGelu), at::gelu(gates) * values, {gates, values});
  }
}

TEST_P(Twins, Rotation) {
  for (const int64_t head : {2, 14, 32, 72}) {
    const at::Tensor x = input({50, 4 * head});
    const Rotation angles(at::randint(9000, {50}, at::kInt), head, 1000);
    const at::Tensor halves = x.slice(1, head).view({50, 3, 2, -1}).transpose(2, 3).contiguous();
    const at::Tensor turned = at::view_as_complex(halves) * at::complex(angles.cosines, angles.sines).unsqueeze(1);
    expect_twins(rotate(x.slice(1, head), angles), at::view_as_real(turned).transpose(2, 3).flatten(1), {x});
  }
}

TEST_P(Twins, NormsWithoutBias) {
  for (const int64_t width : {2, 7, 16, 133}) {
    const at::Tensor x = input({200, width}) + 1;
    const at::Tensor weight = input({width});
    expect_twins(normalize(x, weight, true, 1e-2), at::layer_norm(x, {width}, weight, {}, 1e-2), {x, weight});
    expect_twins(normalize(x, weight, false, 1e-2), at::rms_norm(x, {width}, weight, 1e-2), {x, weight});
  }
}

TEST_P(Twins, Norm) {
  for (const int64_t width : {3, 16, 133}) {
    for (const double rate : {0.0, 0.3}) {
      const at::Tensor x = input({150, width});
      const at::Tensor residual = (at::randn({150, width}) + 5).requires_grad_();
      const at::Tensor weight = input({width});
      const at::Tensor bias = input({width});
      const Dropout masks = noise(150, rate);
      const at::Tensor plain = at::layer_norm(x * masks.factors(width) + residual, {width}, weight, bias, 1e-3);
      expect_twins(dropout_add_norm(x, residual, masks, weight, bias, 1e-3).fp32, plain, {x, residual, weight, bias});
      const at::NoGradGuard no_grad;
      test::expect_close(dropout_add_norm(x, residual, masks, weight, bias, 1e-3).fp32, plain);
    }
  }
}

TEST_P(Twins, Gelu) {
  const at::Tensor x = at::linspace(-12, 12, 100'001).requires_grad_();
  const at::Tensor exact = at::gelu(x.to(at::kDouble));
  EXPECT_TRUE(at::allclose(kernels::gelu(x.detach().clone()).to(at::kDouble), exact, 2e-7, 3e-7));
  expect_twins(kernels::gelu(x), exact.to(at::kFloat), {x}, 2e-6);
  EXPECT_TRUE(kernels::gelu(at::full({20}, NAN)).isnan().all().item<bool>());
}

TEST_P(Twins, Lstm) {
  std::vector<int64_t> many{0};
  while (many.size() < 60) many.push_back(many.back() + 1 + static_cast<int64_t>(random.below(3)));
  for (const std::vector<int64_t>& offsets : {{0, 1}, {0, 3, 4, 40, 43, 60}, many}) {
    for (const int64_t width : {1, 3, 40}) {
      at::set_num_threads(width == 3 ? 3 : 1);
      std::vector<at::Tensor> inputs{input({offsets.back(), 5})};
      const at::Tensor x = inputs[0];
      std::array<LstmWeights, 2> weights;
      for (LstmWeights& own : weights) {
        own = {input({4 * width, 5}), input({4 * width, width}, 0.2), input({4 * width}), input({4 * width})};
        inputs.insert(inputs.end(), {own.input, own.recurrent, own.input_bias, own.recurrent_bias});
      }
      const at::Tensor plain =
          at::cat({plain_lstm(x, offsets, weights[0], false), plain_lstm(x, offsets, weights[1], true)}, 1);
      expect_twins(bilstm(x, offsets, weights), plain, inputs);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, Twins, testing::Values(HWY_AVX3, HWY_AVX2, HWY_STATIC_TARGET),
                         [](const auto& target) { return hwy::TargetName(target.param); });

}  // namespace
}  // namespace cognate::kernels
