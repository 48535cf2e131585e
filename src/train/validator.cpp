#include "train/validator.h"

#include <spdlog/spdlog.h>

#include "infer/finite.h"
#include "train/initial_model.h"
#include "train/step/divergence.h"

namespace cognate::train {

bool is_out_of_patience(const Config& config, const Progress& progress) {
  return config.validation.patience > 0 && progress.validations_since_best >= config.validation.patience;
}

void Validator::before_run(Progress& progress) {
  if (progress.step == 0) score_at_step_zero(progress);
  forget_scores_of_other_examples(progress);
}

/// A decoder or a type head at random has nothing to show, and a decoder would take long to show it.
void Validator::score_at_step_zero(Progress& progress) {
  const tasks::TaskSpec& spec = job_.config.spec();
  const bool keeps_start = job_.config.validation.keep_start;
  if (job_.held_out.empty() || (!keeps_start && spec.predicts_singly && has_fresh_head(job_.config, job_.model)))
    return;
  progress.first_validation = job_.task->evaluate(job_.held_out, group_, cache_);
  if (progress.first_validation.empty() && !spec.leaves_plain_encoder()) {
    throw InputError(
        "the held-out examples cannot be scored, which takes {}; hold out more, or raise validation.examples",
        spec.scoring_requires);
  }
  spdlog::info("held-out at step 0: {}", tasks::describe_scores(progress.first_validation));
  if (!keeps_start) return;
  progress.best_score = progress.first_validation.at(std::string(spec.main_score));
  progress.best_validation = progress.first_validation;
}

void Validator::forget_scores_of_other_examples(Progress& progress) const {
  const uint64_t digest = job_.held_out_digest();
  const uint64_t before = std::exchange(progress.held_out_digest, digest);
  if (before == 0 || before == digest) return;
  spdlog::warn("the held-out examples have changed, so the best score and the patience start afresh");
  progress.first_validation = progress.best_validation = {};
  progress.best_score = Progress().best_score;
  progress.best_step = progress.validations_since_best = 0;
}

void Validator::after_step(const data::Batch& /*batch*/, StepReport& report, Progress& progress) {
  if (!report.is_due(job_.config.validation.every)) return;
  try {
    report.validation = job_.task->evaluate(job_.held_out, group_, cache_);
  } catch (const infer::NotFinite&) {
    stop_as_diverged(progress.step, "give vectors that are not finite");
  }
  if (report.validation.empty()) return;

  const double score = report.validation.at(std::string(job_.config.spec().main_score));
  ++progress.validations_since_best;
  if (score > progress.best_score) {
    progress.validations_since_best = 0;
    progress.best_score = score;
    progress.best_step = progress.step;
    progress.best_validation = report.validation;
  }
}

}  // namespace cognate::train
