#include "tasks/generation/spec.h"

#include "tasks/finetune/documented.h"

namespace cognate::tasks {

TaskSpec names_spec() {
  return {
      .name = "names",
      .refine = refine_named,
      .refine_first_edition = refine_named_first_edition,
      .head = models::Head::kDecoder,
      .output_length = 16,
      .make = make_generation,
      .evaluate = evaluate_names,
      .main_score = "f1",
      .needs = "a function with a name",
  };
}

TaskSpec summaries_spec() {
  return {
      .name = "summaries",
      .layout = data::Layout::kDocumented,
      .refine = refine_documented,
      .refine_first_edition = refine_documented_first_edition,
      .head = models::Head::kDecoder,
      .make = make_generation,
      .evaluate = evaluate_summaries,
      .main_score = "bleu",
      .needs = "a function with a docstring",
      .predicts_plain_text = true,
      .score_file = score_summaries_file,
  };
}

TaskSpec deobfuscation_spec() {
  return {
      .name = "deobfuscate",
      .is_objective = true,
      .refine = refine_obfuscable,
      // These would spoil the names to recover, or the parse.
      .harmful_transforms = {"hide_name", "hide_parameters", "borrow_names", "rename_variables", "mangle_identifiers",
                             "subsample_lines"},
      .head = models::Head::kDecoder,
      .make = make_generation,
      .evaluate = evaluate_deobfuscation,
      .main_score = "f1",
      .needs = "code that parses and declares a name",
  };
}

}  // namespace cognate::tasks
