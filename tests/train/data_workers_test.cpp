#include "train/data_workers.h"

#include <gtest/gtest.h>

namespace cognate::train {
namespace {

TEST(DataWorkers, FollowTheCoresAndTheBatchOnAGpu) {
  Config config;
  const auto sized = [&](at::Device device, int64_t processors, double examples) {
    const DataWorkers workers = size_data_workers(config, device, processors, examples);
    return std::vector{workers.threads, workers.ahead};
  };
  EXPECT_EQ(sized(at::kCPU, 16, 96), (std::vector<int64_t>{2, 128}));
  EXPECT_EQ(sized(at::kCUDA, 16, 96), (std::vector<int64_t>{14, 768}));
  EXPECT_EQ(sized(at::kCUDA, 1, 4), (std::vector<int64_t>{2, 128}));
  EXPECT_EQ(sized(at::kCUDA, 200, 4)[0], 32);
  config.data.workers = 0;
  EXPECT_EQ(sized(at::kCUDA, 16, 96)[0], 0);
}

}  // namespace
}  // namespace cognate::train
