#include "tasks/trace/spec.h"

namespace cognate::tasks {

TaskSpec trace_spec() {
  return {
      .name = "trace",
      .keys = {"architecture", "negatives"},
      .layout = data::Layout::kTraceTables,
      .head = models::Head::kLink,
      .teaches_text = true,
      .make = make_trace,
      .evaluate = evaluate_trace,
      .main_score = "map",
      .needs = "a link, and a pair that is not linked",
      .scores_pairs = true,
  };
}

}  // namespace cognate::tasks
