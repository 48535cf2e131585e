#include "train/checkpoint/progress.h"

#include "formats/json_file.h"

namespace cognate::train {
namespace {

constexpr const char* kProgressFile = "progress.json";

template <typename Self, typename Visit>
void for_each_field(Self& progress, const Visit& visit) {
  visit("step", progress.step);
  visit("position", progress.cursor.position);
  visit("overdraft", progress.cursor.overdraft);
  visit("tokens", progress.tokens);
  visit("seconds", progress.seconds);
  visit("corpus_records", progress.mark.records);
  visit("corpus_digest", progress.mark.digest);
  visit("tally", progress.tally);
  visit("first_validation", progress.first_validation);
  visit("best_score", progress.best_score);
  visit("validations_since_best", progress.validations_since_best);
  visit("loss_scale_asked", progress.scaler.asked);
  visit("loss_scale", progress.scaler.scale);
  visit("steps_at_loss_scale", progress.scaler.steps_since_change);
  visit("skipped_steps", progress.scaler.skipped_steps);
  visit("micro_batch_tokens", progress.plan.micro_batch_tokens);
  visit("recomputed_layers", progress.plan.recomputed_layers);
  visit("plan_basis", progress.plan_basis);
}

}  // namespace

void Progress::write(const fs::path& checkpoint) const {
  formats::Json saved;
  for_each_field(*this, [&](const char* name, const auto& value) { saved[name] = value; });
  saved.update({{"best_step", best_step}, {"best_validation", best_validation}, {"held_out_digest", held_out_digest}});
  write_new_file(checkpoint / kProgressFile, formats::to_text(saved));
}

Progress Progress::read(const fs::path& checkpoint) {
  return formats::with_json_file(checkpoint / kProgressFile, [](const formats::Json& saved) {
    Progress progress;
    for_each_field(progress, [&](const char* name, auto& value) { saved.at(name).get_to(value); });
    // The first release wrote none of these.
    progress.best_step = saved.value("best_step", int64_t{0});
    progress.best_validation = saved.value("best_validation", tasks::Scores());
    progress.held_out_digest = saved.value("held_out_digest", uint64_t{0});
    return progress;
  });
}

}  // namespace cognate::train
