#include "tasks/types/spec.h"

namespace cognate::tasks {

TaskSpec types_spec() {
  return {
      .name = "types",
      .keys = {"types"},
      .layout = data::Layout::kTypedLines,
      .refine = refine_typed,
      .only_transform = "rename_variables",
      .head = models::Head::kTypes,
      .make = make_types,
      .evaluate = evaluate_types,
      .main_score = "acc_at_1",
      .needs = "a labelled name",
  };
}

}  // namespace cognate::tasks
