#include "cognate/run.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <gmock/gmock.h>

#include <csignal>

#include "base/scratch_folder.h"

namespace cognate {
namespace {

class RunApi : public testing::Test {
 protected:
  RunConfig config(const std::string& folder, std::vector<std::string> settings = {}) const {
    settings.push_back("run.dir=" + (scratch_.path() / folder).string());
    return {.yaml = R"(
run: {device: cpu, threads: 1}
data: {train: data/variants.jsonl, valid: data/variants.jsonl, max_length: 48, vocab_size: 500}
model: {width: 16, layers: 1}
train: {steps: 4, batch_size: 5}
validation: {examples: 8}
)",
            .settings = std::move(settings)};
  }

  static std::function<void(const Metrics&)> record_losses(std::vector<double>& losses) {
    return [&losses](const Metrics& metrics) { losses.push_back(metrics.at("loss")); };
  }

  ScratchFolder scratch_;
};

TEST_F(RunApi, ACancelledRunResumesExactly) {
  std::vector<double> whole;
  const RunResult result = cognate::Run::pretrain(config("whole")).on_step(record_losses(whole)).execute();
  EXPECT_EQ(result.end, RunResult::End::kFinished);
  EXPECT_TRUE(result.first_scores.contains("top1") && result.last_scores.contains("top1"));
  ASSERT_EQ(whole.size(), 4U);

  std::vector<double> in_parts;
  auto run = cognate::Run::pretrain(config("parts"));
  run.on_step([&](const Metrics& metrics) {
    in_parts.push_back(metrics.at("loss"));
    if (metrics.at("step") == 1) run.cancel();
  });
  const RunResult cancelled = run.execute();
  EXPECT_EQ(cancelled.end, RunResult::End::kCancelled);
  EXPECT_EQ(cancelled.steps, 2);
  EXPECT_THROW(run.execute(), std::runtime_error);

  EXPECT_EQ(cognate::Run::resume(cancelled.folder).on_step(record_losses(in_parts)).execute().last_scores,
            result.last_scores);
  EXPECT_EQ(in_parts, whole);
  EXPECT_TRUE(cognate::Run::resume(cancelled.folder).execute().had_ended);
}

TEST_F(RunApi, WhatACallbackThrowsLeavesARunToResume) {
  auto run = cognate::Run::finetune(config("run", {"checkpoint.every=1"}));
  run.on_step([](const Metrics&) { throw std::out_of_range("enough"); });
  EXPECT_THROW(run.execute(), std::out_of_range);

  std::vector<double> losses;
  const RunResult result = cognate::Run::resume(scratch_.path() / "run").on_step(record_losses(losses)).execute();
  EXPECT_EQ(losses.size(), 3U);
  EXPECT_EQ(result.task, "clones");
  EXPECT_TRUE(std::filesystem::is_directory(result.best_checkpoint));
}

TEST_F(RunApi, LeavesTheProcessAlone) {
  const auto handler_of_interrupt = [] {
    struct sigaction action{};
    sigaction(SIGINT, nullptr, &action);
    return action.sa_handler;
  };
  const auto handler = handler_of_interrupt();
  const int threads = at::get_num_threads();
  auto run = cognate::Run::pretrain(config("run", {"run.threads=" + std::to_string(threads + 1)}));
  run.on_step([&](const Metrics&) {
    EXPECT_EQ(handler_of_interrupt(), handler);
    EXPECT_EQ(at::get_num_threads(), threads + 1);
  });
  EXPECT_EQ(run.execute().steps, 4);
  EXPECT_EQ(at::get_num_threads(), threads);
}

TEST_F(RunApi, RefusesBeforeAnyWork) {
  using testing::HasSubstr;
  using testing::ThrowsMessage;
  EXPECT_THAT([] { cognate::Run::pretrain({.yaml = "model:\n  heads: 7\n"}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("the config:2: model.heads is 7")));
  EXPECT_THAT([&] { cognate::Run::pretrain(config("run", {"run.ranks=2"})).execute(); },
              ThrowsMessage<std::runtime_error>(HasSubstr("a Run starts no process")));
  EXPECT_FALSE(std::filesystem::exists(scratch_.path() / "run"));
}

}  // namespace

}  // namespace cognate
