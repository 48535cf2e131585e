#include "train/logging/diagnosis.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include "base/text.h"
#include "kernels/matmul.h"

namespace cognate::train {
namespace {

double total_of(const TimeSpent& time) { return time.data + time.communication + time.compute + time.between_steps; }

/// An LSTM's layers stay in fp32, and in a narrow model the casts outweigh the products.
bool gains_by_bf16(const models::ModelOptions& model) {
  constexpr int64_t kLeastWidth = 384;
  return kernels::has_bf16_tiles() && !model.family().is_recurrent && model.width >= kLeastWidth;
}

std::string remedy_for_data(const Circumstances& run) {
  if (run.workers == 0 || run.workers + (run.gpu ? 1 : run.threads) < run.processors) {
    return fmt::format("raise data.workers from {}", run.workers);
  }
  return fmt::format(
      "with {}, more data.workers will not help: make the variants beforehand with `cognate augment`, set "
      "data.subword_alpha to 0, or put data.train and run.dir on a faster disk",
      counted(run.processors, "core"));
}

std::string remedy_for_compute(const Circumstances& run) {
  if (run.recomputed_layers > 0) {
    return "layers are recomputed to save memory: raise train.memory_budget, or lower train.gradient_checkpointing";
  }
  if (run.gpu) {
    return run.precision == at::kFloat ? "set train.precision to auto, or raise run.ranks with more GPUs"
                                       : "raise run.ranks with more GPUs, or lower data.max_length";
  }
  if (run.threads > run.processors) return fmt::format("lower run.threads to the {}", counted(run.processors, "core"));
  if (run.gains_by_bf16 && run.precision != at::kBFloat16) return "this CPU has AMX, so set train.precision to bf16";
  if (!run.gains_by_bf16 && run.precision != at::kFloat) return "most CPUs are faster with train.precision at fp32";
  // Half the processors may be second threads of the same cores.
  if (2 * run.threads < run.processors || (run.threads == 1 && run.processors > 1)) {
    return fmt::format("raise run.threads from {}", run.threads);
  }
  return "to go faster, set run.device to cuda, or lower data.max_length or the model's size";
}

}  // namespace

Verdict judge_speed(const TimeSpent& time, const Circumstances& run) {
  constexpr double kNotableShare = 0.2;
  const double total = std::max(total_of(time), 1e-9);
  const double worst = std::max({time.data, time.communication, time.between_steps});
  std::string cause = "compute";
  std::string remedy = remedy_for_compute(run);
  if (worst >= kNotableShare * total) {
    if (worst == time.data) {
      cause = "data";
      remedy = remedy_for_data(run);
    } else if (worst == time.communication) {
      cause = "communication";
      remedy = fmt::format("raise train.{} so that gradients are exchanged less often, or lower run.ranks",
                           run.batch_in_tokens ? "batch_tokens" : "batch_size");
    } else {
      cause = "saving and validating";
      remedy = "raise checkpoint.every or validation.every, or lower validation.examples";
    }
  }
  const auto percent = [&](double seconds) { return 100 * seconds / total; };
  return {cause, fmt::format("speed is limited by {} (compute {:.0f}%, data {:.0f}%, communication {:.0f}%, saving and "
                             "validating {:.0f}%); {}",
                             cause, percent(time.compute), percent(time.data), percent(time.communication),
                             percent(time.between_steps), remedy)};
}

Diagnosis::Diagnosis(const Config& config, const nn::Compute& compute, int64_t processors, int64_t workers)
    : compute_(compute),
      run_{.gpu = compute.device.is_cuda(),
           .precision = compute.precision,
           .threads = *config.run.threads,
           .workers = workers,
           .processors = processors,
           .batch_in_tokens = config.train.batch_tokens.has_value(),
           .gains_by_bf16 = gains_by_bf16(config.model)} {}

Verdict Diagnosis::judge(const TimeSpent& time) {
  run_.recomputed_layers = compute_.recomputed_layers;
  return judge_speed(time, run_);
}

void Diagnosis::count_step(double seconds, double data_seconds, double exchange_seconds) {
  constexpr double kLongestWindow = 3600;
  const auto now = std::chrono::steady_clock::now();
  const auto before = std::exchange(last_step_end_, now);
  if (!before) return;  // the first step also waits for the workers to start
  for (TimeSpent* time : {&recent_, &all_}) {
    time->data += data_seconds;
    time->communication += exchange_seconds;
    time->compute += std::max(0.0, seconds - data_seconds - exchange_seconds);
    time->between_steps += std::max(0.0, std::chrono::duration<double>(now - *before).count() - seconds);
  }
  if (total_of(recent_) < window_seconds_) return;
  // Windows grow, so that a cause near its threshold does not fill the log.
  window_seconds_ = std::min(2 * window_seconds_, kLongestWindow);
  const Verdict verdict = judge(std::exchange(recent_, {}));
  if (std::exchange(cause_, verdict.cause) == verdict.cause) return;
  spdlog::log(verdict.cause == "compute" ? spdlog::level::info : spdlog::level::warn, "{}", verdict.line);
}

void Diagnosis::conclude() {
  if (total_of(all_) > 0) spdlog::info("{}", judge(all_).line);
}

}  // namespace cognate::train
