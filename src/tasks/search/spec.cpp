#include "tasks/search/spec.h"

#include "tasks/finetune/documented.h"

namespace cognate::tasks {

TaskSpec search_spec() {
  return {
      .name = "search",
      .keys = {"temperature", "hard_negatives"},
      .layout = data::Layout::kDocumented,
      .refine = refine_searchable,
      .refine_first_edition = refine_documented_first_edition,
      .teaches_text = true,
      .make = make_search,
      .evaluate = evaluate_search,
      .main_score = "mrr",
      .needs = "two functions, one with a docstring",
      .score_file = score_search_file,
  };
}

}  // namespace cognate::tasks
