#include "tasks/search/spec.h"

#include "tasks/finetune/documented.h"
#include "tasks/finetune/finetuning.h"

namespace cognate::tasks {

void SearchOptions::declare(TaskOptions& options, Section section) {
  section
      .add("hard_negatives", &options.own.get<SearchOptions>().hard_negatives,
           "Functions that TF-IDF finds for each text, added to the batch.")
      .range(0, 32);
}

TaskSpec search_spec() {
  return {
      .name = "search",
      .options = {RankingOptions::declare, SearchOptions::declare},
      .layout = data::Layout::kDocumented,
      .columns = documented_columns(),
      .preprocess = preprocess_searchable,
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
