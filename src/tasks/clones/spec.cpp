#include "tasks/clones/spec.h"

#include "tasks/finetune/finetuning.h"

namespace cognate::tasks {

TaskSpec clones_spec() {
  return {
      .name = "clones",
      .is_default = true,
      .options = {RankingOptions::declare},
      .layout = data::Layout::kClasses,
      .preprocess = preprocess_classes,
      .takes_names_alike = true,
      .shuffles_whole_corpus = true,
      .compares_vectors = true,
      .make = make_clones,
      .evaluate = evaluate_clones,
      .main_score = "map_at_r",
      .scoring_requires = "two classes, one with two members or more",
      .scores_pairs = true,
      .takes_adversarial = true,
      .score_file = score_clones_file,
  };
}

}  // namespace cognate::tasks
