#include "train/memory/planner.h"

#include <gtest/gtest.h>

#include "base/random.h"
#include "support/refusal.h"

namespace cognate::train {
namespace {

MemoryEstimate any_demand(Random& random) {
  const auto up_to = [&](uint64_t most) { return static_cast<int64_t>(1 + random.below(most)); };
  return {.base = up_to(1 << 28),
          .weights = up_to(1 << 28),
          .footprint = {up_to(12), 4000 + up_to(30'000), up_to(2000), up_to(9000), up_to(900)},
          .slack = 0.1,
          .longest_sequence = up_to(2000),
          .fullest_pass = up_to(40'000),
          .fastest_tokens = 2048 * up_to(16)};
}

TEST(Planner, FitsTheBudgetOrNamesTheSmallestThatWould) {
  Random random(0);
  int refused = 0;
  for (int evaluation = 0; evaluation < 300; ++evaluation) {
    const MemoryEstimate estimate = any_demand(random);
    const auto plan_for = [&](int64_t budget) { return Planner(estimate, budget, {}, {}).fastest(); };
    const auto budget = static_cast<int64_t>(random.below(1 << 30));
    const std::string message = test::refusal([&] { EXPECT_LE(estimate.peak(plan_for(budget)), budget); });
    if (const size_t found = message.find("would do is "); found != std::string::npos) {
      ++refused;
      const int64_t smallest = std::stoll(message.substr(found + 12)) * 1'000'000;
      EXPECT_NO_THROW(plan_for(smallest));
      EXPECT_THROW(plan_for(smallest - 1'000'000), InputError);
    }
    const MemoryPlan at_ease = plan_for(INT64_MAX);
    EXPECT_EQ(at_ease.recomputed_layers, 0);
    EXPECT_GE(at_ease.micro_batch_tokens, std::min(estimate.fastest_tokens, estimate.fullest_pass));
  }
  EXPECT_TRUE(refused > 30 && refused < 270);
}

TEST(Planner, CountsWhatGradientCachingEncodesTwice) {
  MemoryEstimate estimate{.footprint = {.layers = 6, .kept = 1000, .boundary = 100},
                          .longest_sequence = 512,
                          .fullest_pass = 20'000,
                          .fastest_tokens = 32'768};
  // Room for most of the batch, or for all of it with one layer recomputed.
  const int64_t budget = 20'000 * 5100;
  EXPECT_EQ(Planner(estimate, budget, {}, {}).fastest(), (MemoryPlan{16'992, 0}));
  estimate.caches_gradients = true;
  EXPECT_EQ(Planner(estimate, budget, {}, {}).fastest(), (MemoryPlan{20'000, 1}));
}

TEST(Planner, KeepsWhatTheUserChoseAndShrinksToAnEnd) {
  Random random(1);
  for (int evaluation = 0; evaluation < 100; ++evaluation) {
    const MemoryEstimate estimate = any_demand(random);
    EXPECT_EQ(Planner(estimate, INT64_MAX, 77, 256).fastest(), (MemoryPlan{77, estimate.footprint.layers}));
    const Planner planner(estimate, INT64_MAX, {}, {});
    MemoryPlan plan = planner.fastest();
    while (const auto next = planner.smaller(plan)) {
      ASSERT_TRUE(next->micro_batch_tokens < plan.micro_batch_tokens ||
                  next->recomputed_layers > plan.recomputed_layers);
      plan = *next;
    }
    EXPECT_LE(plan.micro_batch_tokens, estimate.longest_sequence);
    EXPECT_EQ(plan.recomputed_layers, estimate.footprint.layers - 1);
  }
}

}  // namespace
}  // namespace cognate::train
