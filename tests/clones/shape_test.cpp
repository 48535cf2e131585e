#include "clones/shape.h"

#include <gmock/gmock.h>

#include <numeric>

#include "base/random.h"
#include "clones/alignment.h"

namespace cognate::clones {
namespace {

TEST(Shape, IgnoresVariablesCommentsAndLayoutButNotWhatIsCalled) {
  const auto script = [](std::string_view code) { return make_shape(code, code.substr(9, 1), "javascript"); };
  const auto shape = script("function f(a, b) { return f(`${a}/*`, /\\/*$/, a.size(), 'x', b + 1); }");
  EXPECT_EQ(shape,
            script("function g(\n x, // one\n é,\n) {\n return (g(`${x}/*`, /\\/*$/, x.size(), \"x\", é + 1))\n}"));
  EXPECT_NE(shape, script("function f(a, b) { return f(`${a}/*`, /\\/*$/, a.count(), 'x', b + 1); }"));
  EXPECT_NE(shape, script("function f(a, b) { return f(`${a}/*`, /\\/*$/, a.size(), 'x', b - 1); }"));

  const auto python = make_shape("def f(a):\n  return a // len(a)", "f", "python");
  EXPECT_EQ(python, make_shape("def g(b):\n  r'''Halves it.'''\n  return b // len(b) #so", "g", "python"));
  EXPECT_NE(python, make_shape("def f(a):\n  return a // sum(a)", "f", "python"));
}

TEST(Shape, SketchesEstimateTheOverlap) {
  Random random(0);
  for (int round = 0; round < 200; ++round) {
    std::vector<uint32_t> one(20 + random.below(300));
    for (uint32_t& feature : one) feature = random.next();
    std::vector<uint32_t> other = one;
    const size_t shared = random.below(one.size());
    for (uint32_t& feature : std::span(other).subspan(shared)) feature = random.next();
    std::ranges::sort(one);
    std::ranges::sort(other);
    EXPECT_FLOAT_EQ(overlap(one, other), static_cast<float>(shared) / static_cast<float>(one.size() + 12));
    std::array<float, kSketchWidth> first{};
    std::array<float, kSketchWidth> second{};
    write_sketch(one, first.data());
    write_sketch(other, second.data());
    EXPECT_NEAR(std::inner_product(first.begin(), first.end(), second.begin(), 0.0F), overlap(one, other), 0.3);
  }
}

TEST(Alignment, KeepsEveryLineInOrderAndPairsThoseThatAreLeft) {
  Random random(0);
  for (const int size : {0, 1, 5, 40, 700}) {
    std::vector<std::string> lines;
    std::vector<std::string_view> left;
    std::vector<std::string_view> right;
    lines.reserve(size);
    size_t in_both = 0;
    for (int i = 0; i < size; ++i) {
      const uint64_t side = random.below(8);
      lines.push_back(fmt::format("{0} {0}", i));
      if (side != 0) left.emplace_back(lines.back());
      if (side != 1) right.emplace_back(lines.back());
      in_both += side > 1 ? 1 : 0;
    }
    size_t lefts = 0;
    size_t rights = 0;
    for (const auto& [i, j] : align_lines(left, right)) {
      EXPECT_TRUE(!i || *i == lefts++);
      EXPECT_TRUE(!j || *j == rights++);
      if (i && j && left[*i] == right[*j]) --in_both;
    }
    EXPECT_EQ(std::tuple(lefts, rights, in_both), std::tuple(left.size(), right.size(), size_t{0}));
  }
}

}  // namespace
}  // namespace cognate::clones
