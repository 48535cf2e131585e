#include "tasks/trace/spec.h"

namespace cognate::tasks {

void TraceOptions::declare(TaskOptions& options, Section section) {
  auto& own = options.own.get<TraceOptions>();
  section
      .add("architecture", &own.architecture,
           "One encoder for both sides, one for each, or one that reads them together.")
      .choices(architectures())
      .fixed();
  section.add("negatives", &own.negatives, "Wrong commits for each link: half the hardest, and half at random.")
      .range(1, 32);
}

TaskSpec trace_spec() {
  return {
      .name = "trace",
      .options = {TraceOptions::declare},
      .layout = data::Layout::kTraceTables,
      .heads = trace_heads(),
      .import_heads = import_tracebert_head,
      .teaches_text = true,
      .make = make_trace,
      .evaluate = evaluate_trace,
      .main_score = "map",
      .scoring_requires = "a link, and a pair that is not linked",
      .scores_pairs = true,
  };
}

}  // namespace cognate::tasks
