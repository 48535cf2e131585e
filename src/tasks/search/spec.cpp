#include "tasks/search/spec.h"

#include "tasks/finetune/documented.h"
#include "tasks/finetune/finetuning.h"
#include "tasks/search/rotation.h"

namespace cognate::tasks {

void SearchOptions::declare(TaskOptions& options, Section section) {
  auto& own = options.own.get<SearchOptions>();
  section
      .add("hard_negatives", &own.hard_negatives,
           "Negatives added to the batch for each text: its row's own, or else what TF-IDF finds. `auto` is all of "
           "the row's, or else 1.")
      .range(0, kMostNegatives);
  section.add("both_ways", &own.both_ways, "Each function must also pick its text.");
  section
      .add("rotate", &own.rotate,
           "If `objective.dimensions` is set, adds a dense layer to `init` that puts the most useful directions first.")
      .fixed();
}

void DistillOptions::declare(TaskOptions& options, Section section) {
  auto& own = options.own.get<DistillOptions>();
  section
      .add("teacher", &own.teacher, "A model whose cosines, of each text with all the batch's functions, are learnt.")
      .path();
  section
      .add("loss", &own.loss,
           "Without `teacher`, it learns the rows' `scores`. `auto` is `kl` with one, and else none.")
      .choices({"auto", "kl", "margin_mse"});
  section.add("weight", &own.weight, "Multiplies that loss.").range(0);
  section.add("contrastive_weight", &own.contrastive_weight, "Multiplies the task's own loss, which is added.")
      .range(0);
  section
      .add("temperature", &own.temperature,
           "Divides the teacher's scores. `auto` is `task.temperature`, which suits cosines; for logits, give 1.")
      .range(0)
      .above_least();
  section.check({"weight", "contrastive_weight", "temperature", "teacher", "loss"}, [&own]() -> std::string {
    const bool is_changed = own.weight != 1 || own.contrastive_weight != 1 || own.temperature;
    return is_changed && !own.is_on() ? "distill does nothing without distill.teacher or distill.loss; set one" : "";
  });
}

TaskSpec search_spec() {
  return {
      .name = "search",
      .options = {RankingOptions::declare, SearchOptions::declare},
      .section = {"distill", DistillOptions::declare},
      .extend_model = add_rotation_layer,
      .layout = data::Layout::kDocumented,
      .columns = search_columns(),
      .preprocess = preprocess_search,
      .is_retrieval = true,
      .columns_first_edition = documented_columns(),
      .preprocess_first_edition = preprocess_documented_first_edition,
      .compares_vectors = true,
      .teaches_text = true,
      .make = make_search,
      .evaluate = evaluate_search,
      .main_score = "mrr",
      .scoring_requires = "two functions, one with a docstring",
      .score_file = score_search_file,
  };
}

}  // namespace cognate::tasks
