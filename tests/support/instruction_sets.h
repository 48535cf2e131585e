#pragma once

#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "base/random.h"

namespace cognate::test {

/// A test of the CPU's loops, for one of Highway's targets.
class OnEachInstructionSet : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override {
    if ((hwy::SupportedTargets() & GetParam()) == 0) GTEST_SKIP() << "this CPU lacks " << hwy::TargetName(GetParam());
    hwy::SetSupportedTargetsForTest(GetParam() |
                                    (GetParam() == HWY_AVX3_DL ? HWY_AVX3 : 0));  // only int8 has the first
    at::manual_seed(0);
  }
  void TearDown() override {
    hwy::SetSupportedTargetsForTest(0);
    at::set_num_threads(threads);
  }

  Random random{0};
  int threads = at::get_num_threads();
};

}  // namespace cognate::test
