#include "train/logging/reporter.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

#include "base/process/console.h"
#include "report/run_files.h"

namespace cognate::train {
namespace {

std::string describe_duration(double seconds) {
  const int64_t whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  if (whole < 86400) return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
  return fmt::format("{}d{:02}h", whole / 86400, whole / 3600 % 24);
}

/// " <label> 45%", if the task gives that score.
std::string percentage(const tasks::Scores& scores, const std::string& name, std::string_view label) {
  return scores.contains(name) ? fmt::format(" {} {:.0f}%", label, 100 * scores.at(name)) : "";
}

}  // namespace

Pace Reporter::Totals::since(const Totals& earlier) const {
  const double elapsed = std::max(seconds - earlier.seconds, 1e-9);
  return {static_cast<double>(tokens - earlier.tokens) / elapsed, (flops - earlier.flops) / elapsed,
          (wait_seconds - earlier.wait_seconds) / elapsed, (exchange_seconds - earlier.exchange_seconds) / elapsed,
          elapsed / static_cast<double>(step - earlier.step)};
}

Reporter::Reporter(const fs::path& run, const Progress& start, int64_t total_steps, int64_t log_every,
                   Diagnosis diagnosis, const tokenize::Tokenizer& tokenizer)
    : tokenizer_(tokenizer),
      metrics_(run, start.step),
      diagnosis_(std::move(diagnosis)),
      samples_file_(fs::exists(run / report::kSamplesFile) ? fs::path() : run / report::kSamplesFile),
      total_steps_(total_steps),
      log_every_(log_every),
      at_start_{start.step, start.tokens, start.seconds, 0, 0, 0},
      at_last_line_(at_start_),
      now_(at_start_) {}

Reporter::~Reporter() { show_status(""); }

void Reporter::keep_samples(const data::Batch& batch) {
  constexpr size_t kExamples = 6;
  if (samples_file_.empty() || batch.examples.empty()) return;
  report::Samples samples;
  for (const data::Example& example : std::span(batch.examples).first(std::min(kExamples, batch.examples.size()))) {
    std::vector<std::string>& texts = samples.emplace_back();
    for (data::Tokens view : example.views) {
      std::erase_if(view, [&](int32_t id) { return id >= tokenizer_.vocab_size(); });
      texts.push_back(tokenizer_.decode(view));
    }
  }
  report::write_samples(std::exchange(samples_file_, {}), samples);
}

void Reporter::after_step(const data::Batch& batch, StepReport& report, Progress& progress) {
  keep_samples(batch);
  const double step_seconds = progress.seconds - now_.seconds;
  now_ = {progress.step,
          progress.tokens,
          progress.seconds,
          now_.wait_seconds + report.wait_seconds,
          now_.exchange_seconds + report.exchange_seconds,
          now_.flops + report.flops};
  const Pace pace = now_.since(at_last_line_);
  const tasks::Scores& scores = report.scores;
  const std::string left =
      describe_duration(now_.since(at_start_).seconds_per_step * static_cast<double>(total_steps_ - progress.step));
  const bool milestone = progress.step == total_steps_ || !report.validation.empty();
  const bool logged = milestone || progress.step % log_every_ == 0;
  const int width = terminal_width();
  const double gigabytes = static_cast<double>(report.memory_bytes) / 1e9;
  if (logged) {
    metrics_.write(progress, report, pace);
    at_last_line_ = now_;
  }
  if (width > 0 ? milestone : logged || progress.step == at_start_.step + 1) {
    spdlog::info(
        "step {}/{}  epoch {}  loss {:.4f} {} {}  {:.0f} tokens/s  {:.1f} GFLOP/s  data wait {:.0f}%  memory {:.2f} GB "
        " {} left{}",
        progress.step, total_steps_, report.epoch, report.loss, percentage(scores, "accuracy", "accuracy"),
        percentage(scores, "queue_fill", "queue"), pace.tokens_per_second, pace.flops_per_second / 1e9,
        100 * pace.wait_share, gigabytes, left,
        report.loss_scale ? fmt::format("  scale {:g}  {} skipped", *report.loss_scale, progress.scaler.skipped_steps)
                          : "");
  }
  if (!report.validation.empty())
    spdlog::info("held-out at step {}: {}", progress.step, tasks::describe_scores(report.validation));
  diagnosis_.count_step(step_seconds, report.wait_seconds, report.exchange_seconds);

  const auto time = std::chrono::steady_clock::now();
  if (width == 0 || time - last_drawn_ < std::chrono::milliseconds(100)) return;
  last_drawn_ = time;
  std::string text = fmt::format("{}/{} ep {} loss {:.2f}{} {:.1f}k tok/s wait {:.0f}% {:.1f}GB {} left", progress.step,
                                 total_steps_, report.epoch, report.loss, percentage(scores, "accuracy", "acc"),
                                 pace.tokens_per_second / 1000, 100 * pace.wait_share, gigabytes, left);
  // In columns.
  constexpr int64_t kShortText = 76;
  constexpr int64_t kLongText = 104;
  constexpr int64_t kShortestBar = 4;
  constexpr int64_t kLongestBar = 40;
  constexpr int64_t kWideTerminal = 110;
  const bool wide = width >= kWideTerminal;
  if (wide)
    text += fmt::format("{} {:.0f} GFLOP/s", percentage(scores, "queue_fill", "queue"), pace.flops_per_second / 1e9);
  const int64_t cells = std::clamp<int64_t>(width - (wide ? kLongText : kShortText), kShortestBar, kLongestBar);
  show_status(fmt::format("[{:{}}] {}", std::string(cells * progress.step / total_steps_, '#'), cells, text));
}

}  // namespace cognate::train
