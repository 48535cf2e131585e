// Each way to multiply against LibTorch, on every instruction set that this CPU has.

#include "kernels/matmul.h"
#include "kernels/packed/fixed_weight.h"
#include "support/devices.h"
#include "support/instruction_sets.h"
#include "support/twins.h"

namespace cognate::kernels {
namespace {

using Products = test::OnEachInstructionSet;

std::array<cpu::Multiplier, 3> fp32_multipliers() {
  return {cpu::plain_multiplier(), cpu::paired_multiplier(), cpu::sparse_multiplier()};
}

TEST_P(Products, OfEveryShapeAndLayout) {
  const auto size = [&](bool large) {
    return static_cast<int64_t>(large ? 2040 + random.below(80) : random.below(random.pick(std::array{4, 30, 130})));
  };
  const auto matrix = [&](int64_t rows, int64_t columns) {
    const std::array layouts{at::randn({rows, columns}), at::randn({columns, rows}).t(),
                             at::randn({rows, columns + 3}).slice(1, 3), at::randn({rows, columns, 2}).select(2, 0),
                             at::randn({1, columns}).expand({rows, columns})};
    return random.pick(layouts);
  };
  for (int trial = 0; trial < 300; ++trial) {
    const cpu::Multiplier multiplier = fp32_multipliers()[trial % 3];
    const at::Tensor a = matrix(size(trial % 20 == 0), size(trial % 20 == 1));
    if (trial % 7 < 4 && a.stride(0) > 0) a.relu_();
    const at::Tensor b = matrix(a.size(1), size(trial % 20 == 2));
    const std::array starts{at::Tensor(), at::randn({b.size(1)}), at::randn({a.size(0), b.size(1)})};
    const at::Tensor& start = random.pick(starts);
    const auto on = [&](int count) {
      at::set_num_threads(count);
      return tiled_product(multiplier, a, b, start.defined() ? start.clone() : start);
    };
    const at::Tensor fast = on(1);
    EXPECT_TRUE(at::allclose(fast, start.defined() ? start.addmm(a, b) : a.mm(b), 1e-4, 1e-3)) << trial;
    EXPECT_TRUE(fast.equal(on(2))) << trial;
  }
}

/// Pairing mixes the two sides, so it must hold where they are far apart in size, have one sign, or have outliers.
TEST_P(Products, AreExactRelativeToTheNormsWhateverTheScales) {
  const auto kinds = [](int64_t rows) {
    const at::Tensor x = at::randn({rows, 600});
    const at::Tensor scales = at::pow(10, at::randint(-15, 15, {rows, 1}).to(at::kFloat));
    return std::array{x, x * scales, x.abs() + 9, x.pow(9), (x - 2).relu() * 1e-9};
  };
  for (const cpu::Multiplier& multiplier : fp32_multipliers()) {
    for (const at::Tensor& a : kinds(23)) {
      for (const at::Tensor& b : kinds(40)) {
        const at::Tensor left = a.to(at::kDouble);
        const at::Tensor right = b.to(at::kDouble);
        const at::Tensor errors = (tiled_product(multiplier, a, b.t()) - left.mm(right.t())).abs();
        EXPECT_LT((errors / at::outer(left.norm(2, 1), right.norm(2, 1))).max().item<double>(), 3e-6);
      }
    }
  }
}

TEST_P(Products, KeepZerosExactAndEachRowToItself) {
  const at::Tensor a = at::randn({9, 300});
  const at::Tensor weight = at::randn({40, 300});
  a[1].zero_();
  a[3][70] = NAN;
  a[5][299] = INFINITY;
  weight[2].zero_();
  const auto [plain, paired, sparse] = fp32_multipliers();
  for (const cpu::Multiplier& multiplier : {plain, paired, sparse, cpu::int8_multiplier()}) {
    const PackedMatrix packed(weight.t(), multiplier);
    const at::Tensor all = packed.multiply(a, {});
    EXPECT_TRUE(all[1].eq(0).all().item<bool>() && all[0][2].item<float>() == 0);
    EXPECT_FALSE(all[3].isfinite().any().item<bool>() || all[5].isfinite().any().item<bool>());
    for (const int64_t row : {0, 2, 4, 8}) EXPECT_TRUE(packed.multiply(a.narrow(0, row, 1), {})[0].equal(all[row]));
  }
}

TEST_P(Products, OfALinearLayer) {
  const at::Tensor x = test::input({700, 33});
  const at::Tensor weight = test::input({50, 33});
  const at::Tensor bias = test::input({50});
  for (const Zeros zeros : {Zeros::kFew, Zeros::kInInput, Zeros::kInGradient}) {
    test::expect_twins(kernels::linear(x.relu(), weight, bias, zeros), at::linear(x.relu(), weight, bias),
                       {x, weight, bias});
  }
}

TEST_P(Products, ByAFixedWeightStayTheSameOnceItIsPacked) {
  for (const int64_t depth : {3, 384, 1153}) {
    const at::Tensor x = at::randn({20, depth});
    const at::Tensor weight = at::randn({depth == 3 ? 2100 : 50, depth});
    const at::Tensor bias = at::randn({weight.size(0)});
    const FixedWeight fixed(weight, /*int8=*/false);
    const at::Tensor first = fixed(x, bias);
    test::expect_close(first, at::linear(x, weight, bias));
    for (int use = 0; use < 4; ++use) EXPECT_TRUE(fixed(x, bias).equal(first));
  }
}

/// A number half way between two steps may round either way, so a few rows and columns are off by one step.
TEST_P(Products, InInt8AreThoseOfTheRoundedNumbers) {
  for (int trial = 0; trial < 40; ++trial) {
    const auto size = [&](uint64_t most) { return static_cast<int64_t>(20 + random.below(most)); };
    const at::Tensor x = at::randn({size(100), trial < 4 ? 1 + trial : size(400)}).pow(1 + trial % 3);
    const at::Tensor weight = at::randn({size(200), x.size(1)}).pow(1 + trial % 2);
    const at::Tensor bias = trial % 2 == 0 ? at::randn({weight.size(0)}) : at::Tensor();
    const at::Tensor fast = FixedWeight(weight, /*int8=*/true)(x, bias);
    const at::Tensor plain = at::linear(round_tokens_to_int8(x), round_weights_to_int8(weight), bias);
    const at::Tensor errors = (fast - plain).abs() / plain.std();
    EXPECT_LT(errors.quantile(0.85).item<double>(), 1e-5) << trial;
    EXPECT_LT(errors.max().item<double>(), 0.1) << trial;
    EXPECT_LT(((fast - at::linear(x, weight, bias)).norm() / plain.norm()).item<double>(), 0.025) << trial;
  }
}

/// A sum is largest where a token is a multiple of the weights.
TEST_P(Products, InInt8NeverOverflow) {
  std::vector<at::Tensor> rows;
  for (int64_t count = 1; count <= 64; ++count) {
    const at::Tensor first = at::arange(128).remainder(64).lt(count).to(at::kFloat);
    const at::Tensor one_half = at::arange(128).remainder(4).lt(2);
    rows.insert(rows.end(),
                {first, -first, first * one_half, first * at::randn({128}).sign(), first * at::rand({128})});
  }
  const at::Tensor x = at::stack(rows);
  const at::Tensor errors = (FixedWeight(x, /*int8=*/true)(x, {}) - x.mm(x.t())).abs();
  EXPECT_LT((errors / at::outer(x.norm(2, 1), x.norm(2, 1))).max().item<double>(), 0.05);
}

INSTANTIATE_TEST_SUITE_P(Cpu, Products, testing::Values(HWY_AVX3_DL, HWY_AVX3, HWY_AVX2, HWY_STATIC_TARGET),
                         [](const auto& target) { return hwy::TargetName(target.param); });

using Int8 = test::OnEachDevice;

TEST_P(Int8, RoundsAlikeOnEachDevice) {
  const at::Tensor x = at::randn({50, 100});
  const at::Tensor weight = at::randn({30, 100});
  const at::Tensor bias = at::randn({30});
  const at::Tensor plain = at::linear(round_tokens_to_int8(x), round_weights_to_int8(weight), bias);
  const at::Tensor found = FixedWeight(there(weight), /*int8=*/true)(there(x), there(bias)).cpu();
  EXPECT_LT((found - plain).abs().quantile(0.85).item<double>(), 1e-4);
}

COGNATE_ON_EACH_DEVICE(Int8);

}  // namespace
}  // namespace cognate::kernels
