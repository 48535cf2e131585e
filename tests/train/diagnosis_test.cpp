#include "train/logging/diagnosis.h"

#include <gmock/gmock.h>

namespace cognate::train {
namespace {

using testing::AllOf;
using testing::HasSubstr;

void expect_verdict(const TimeSpent& time, const Circumstances& run, const std::string& cause,
                    const std::string& setting) {
  EXPECT_THAT(judge_speed(time, run).line, AllOf(HasSubstr("limited by " + cause + " ("), HasSubstr(setting)));
}

TEST(Diagnosis, NamesTheLargestWaitAndItsSetting) {
  const Circumstances run{.threads = 4, .workers = 1, .processors = 8};
  expect_verdict({.data = 3, .communication = 1, .compute = 6}, run, "data", "raise data.workers from 1");
  expect_verdict({.data = 2, .communication = 3, .compute = 5}, run, "communication", "train.batch_size");
  expect_verdict({.communication = 3}, {.batch_in_tokens = true}, "communication", "train.batch_tokens");
  expect_verdict({.compute = 5, .between_steps = 5}, run, "saving and validating", "checkpoint.every");
  expect_verdict({.data = 1, .compute = 9}, run, "compute", "(compute 90%, data 10%, communication 0%");
}

TEST(Diagnosis, AdvisesOnlyWhatCanHelp) {
  const TimeSpent busy{.compute = 1};
  expect_verdict({.data = 1}, {.threads = 2, .workers = 2, .processors = 2}, "data", "cognate augment");
  expect_verdict({.data = 1}, {.gpu = true, .threads = 8, .workers = 2, .processors = 8}, "data", "raise data.workers");
  expect_verdict(busy, {.recomputed_layers = 2}, "compute", "raise train.memory_budget");
  expect_verdict(busy, {.threads = 1, .processors = 2}, "compute", "raise run.threads");
  expect_verdict(busy, {.threads = 8, .processors = 2}, "compute", "lower run.threads");
  expect_verdict(busy, {.precision = at::kHalf}, "compute", "fp32");
  expect_verdict(busy, {.gains_by_bf16 = true}, "compute", "train.precision to bf16");
  expect_verdict(busy, {.precision = at::kBFloat16, .gains_by_bf16 = true}, "compute", "run.device");
  expect_verdict(busy, {.gpu = true}, "compute", "train.precision");
  expect_verdict(busy, {.threads = 8, .processors = 16}, "compute", "run.device");
}

}  // namespace
}  // namespace cognate::train
