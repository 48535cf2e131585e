#include "tasks/types/spec.h"

namespace cognate::tasks {

void TypesOptions::declare(TaskOptions& options, Section section) {
  section
      .add("types", &options.own.get<TypesOptions>().types,
           "A file with one type on each line. Without one, those of `init`, or of the first examples.")
      .path()
      .fixed();
}

TaskSpec types_spec() {
  return {
      .name = "types",
      .options = {TypesOptions::declare},
      .layout = data::Layout::kTypedLines,
      .preprocess = preprocess_typed,
      .only_transform = "rename_variables",
      .heads = type_heads(),
      .import_heads = import_contracode_types,
      .make = make_types,
      .evaluate = evaluate_types,
      .main_score = "acc_at_1",
      .scoring_requires = "a labelled name",
      .predicts_singly = true,
  };
}

}  // namespace cognate::tasks
