#include "train/step/updater.h"

#include <spdlog/spdlog.h>

#include <cmath>

#include "kernels/device.h"
#include "kernels/memory_pool.h"
#include "train/hardware.h"
#include "train/step/divergence.h"

namespace cognate::train {
namespace {

void add_to_report(const StepTotals& totals, tasks::Scores task_status, StepReport& report) {
  report.scores = totals.scores;
  report.loss = report.scores["loss"];
  report.scores.erase("loss");
  report.scores.merge(task_status);
  report.stop_asked = totals.stop_asked;
  report.flops = totals.flops;
  report.wait_seconds = totals.data_seconds;
  report.exchange_seconds = totals.exchange_seconds;
  report.gradient_norm = totals.gradient_norm;
}

}  // namespace

std::string describe_plan(const MemoryPlan& plan) {
  const int64_t layers = plan.recomputed_layers;
  return fmt::format("micro-batches of {} tokens, with {} layer{} recomputed", plan.micro_batch_tokens,
                     layers == 0 ? "no" : std::to_string(layers), layers > 1 ? "s" : "");
}

Updater::Updater(Job& job, const Planner& planner, const distributed::Group& group, int64_t total_steps,
                 const std::atomic<bool>& stop_asked)
    : job_(job),
      planner_(planner),
      group_(group),
      total_steps_(total_steps),
      stop_asked_(stop_asked),
      optimizer_(job.config.optimizer, job.task->trained_parameters(), group, job.model.encoder_bodies()) {}

StepReport Updater::step(const data::Batch& batch, double data_seconds, Progress& progress,
                         const std::function<void()>& before_update) {
  const at::Device device = job_.model.compute().device;
  if (device.is_cuda()) kernels::take_gpu_statistics(device);  // those of validating and saving
  StepReport report;
  report.step = progress.step + 1;
  report.is_last = report.step == total_steps_;
  report.epoch = batch.epoch + 1;
  report.lr = job_.config.optimizer.rate(report.step, total_steps_);
  if (job_.model.compute().precision == at::kHalf) report.loss_scale = progress.scaler.scale;

  job_.task->begin_step();
  std::optional<tasks::Step> attempt;
  const StepTotals totals = compute_gradients(attempt, batch, report.loss_scale.value_or(1), data_seconds, progress);
  add_to_report(totals, job_.task->status(), report);
  report.skipped = should_skip(report, progress);
  if (!report.skipped) {
    job_.task->finish_step(*attempt);  // first, since a collective in it waits for all that is queued
    optimizer_.clip_gradients(report.gradient_norm);
    before_update();
    optimizer_.update(report.lr);
    has_updated_ = true;
  }

  progress.step = report.step;
  progress.cursor = batch.end;
  progress.mark = batch.mark;
  progress.tokens += totals.tokens;
  add_to(progress.tally, totals.tally);
  if (device.is_cuda()) report.gpu = kernels::take_gpu_statistics(device);
  report.memory_bytes = memory_in_use(device);
  return report;
}

StepTotals Updater::compute_gradients(std::optional<tasks::Step>& attempt, const data::Batch& batch, double loss_scale,
                                      double data_seconds, Progress& progress) {
  const int64_t number = progress.step + 1;
  const Random random = Random(job_.config.run.seed).with("step").with(number);
  const MemoryPlan first_plan = progress.plan;
  StepTotals totals;
  do {
    if (totals.out_of_memory) shrink(progress);
    attempt.emplace(batch, number, random, job_.model.compute(), group_, optimizer_.gradients(), loss_scale);
    totals = try_gradients(*attempt, data_seconds);
  } while (totals.out_of_memory);
  if (progress.plan != first_plan) {
    spdlog::warn("step {} ran out of memory and was made again; the run goes on in {}", number,
                 describe_plan(progress.plan));
  }
  return totals;
}

StepTotals Updater::try_gradients(tasks::Step& step, double data_seconds) {
  const bool gpu = job_.model.compute().device.is_cuda();
  const double waited = group_.seconds_waited();
  StepTotals own;
  optimizer_.gradients().flat().zero_();
  try {
    const kernels::PoolLimit limit(gpu ? INT64_MAX : planner_.budget() - planner_.estimate().base);
    job_.task->compute_gradients(step);
  } catch (const c10::Error& error) {
    if (!kernels::is_out_of_memory(error)) throw;
    own.out_of_memory = true;
  }
  if (own.out_of_memory) {
    // Autograd keeps what a failed backward pass had queued, with its activations, until the next one.
    (at::zeros({}).requires_grad_() * 1).backward();
  }
  // The optimizer's kernels are loaded at their first use, into memory that the allocator's cache may have taken.
  if (gpu && (own.out_of_memory || !has_updated_)) kernels::release_gpu_cache();
  optimizer_.gradients().finish_sum();
  const at::Tensor norm = optimizer_.unscale_gradients(step.loss_scale());
  own.data_seconds = data_seconds;
  own.exchange_seconds = group_.seconds_waited() - waited;
  own.tally = step.batch().tally;
  for (const data::Example& example : step.batch().examples) {
    for (size_t view = 0; view < example.views.size(); ++view) {
      const int64_t tokens = std::ssize(example.views[view]);
      own.tokens += tokens;
      own.flops += job_.task->passes(view) * job_.model.encoder().flops(tokens);
    }
  }
  own.scores = step.scores();  // the host waits for the device here
  own.gradient_norm = norm.item<double>();
  own.stop_asked = stop_asked_;
  return total_over_ranks(own, step.batch().mark, group_);
}

void Updater::shrink(Progress& progress) {
  const std::optional<MemoryPlan> smaller = planner_.smaller(progress.plan);
  if (!smaller) {
    throw std::runtime_error(
        fmt::format("step {} ran out of memory even in {}; free the device, or resume with a higher "
                    "train.memory_budget or a lower data.max_length",
                    progress.step + 1, describe_plan(progress.plan)));
  }
  progress.plan = *smaller;
  const nn::Compute& compute = job_.model.compute();
  job_.model.set_compute({compute.device, compute.precision, smaller->micro_batch_tokens, smaller->recomputed_layers});
}

bool Updater::should_skip(const StepReport& report, Progress& progress) const {
  // A key that is not finite makes the loss so, and so never reaches a queue.
  const bool finite = std::isfinite(report.loss + report.gradient_norm);
  const int64_t number = progress.step + 1;
  if (!report.loss_scale) {
    if (finite) return false;
    throw std::runtime_error(fmt::format("step {} gave a loss of {} and a gradient norm of {}, so training stops; {}",
                                         number, report.loss, report.gradient_norm, kRemedyForDivergence));
  }
  LossScaler& scaler = progress.scaler;
  scaler.count_step(!finite, job_.config.train.loss_scale_window.value_or(LossScaler::kDefaultWindow));
  if (!finite && scaler.skipped_steps == 1) {
    spdlog::info(
        "step {} overflowed in fp16 and is skipped, which is usual while the loss scale settles; from here on "
        "such steps are only counted",
        number);
  }
  if (!scaler.has_collapsed()) return !finite;
  throw std::runtime_error(fmt::format(
      "the loss scale has collapsed to {:.1e} by step {}, after {} skipped steps: {} fp16 at any scale, so training "
      "stops; {}",
      scaler.scale, number, scaler.skipped_steps,
      std::isfinite(report.loss) ? "the gradients overflow" : "the forward pass overflows", kRemedyForDivergence));
}

}  // namespace cognate::train
