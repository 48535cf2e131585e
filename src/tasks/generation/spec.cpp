#include "tasks/generation/spec.h"

#include "tasks/finetune/documented.h"

namespace cognate::tasks {

void ObfuscationOptions::declare(TaskOptions& options, Section section) {
  section
      .add("obfuscation", &options.own.get<ObfuscationOptions>().obfuscation,
           "The chance that a name is hidden. At least one always is.")
      .range(0, 1);
}

TaskSpec names_spec() {
  return {
      .name = "names",
      .section = {"decoder", declare_decoder},
      .refine = refine_named,
      .refine_first_edition = refine_named_first_edition,
      .heads = decoder_heads(kNameTokens),
      .import_heads = import_contracode_decoder,
      .make = make_generation,
      .evaluate = evaluate_names,
      .main_score = "f1",
      .needs = "a function with a name",
      .predicts_singly = true,
      .takes_beam = true,
  };
}

TaskSpec summaries_spec() {
  return {
      .name = "summaries",
      .section = {"decoder", declare_decoder},
      .layout = data::Layout::kDocumented,
      .columns = documented_columns(),
      .refine = refine_documented,
      .refine_first_edition = refine_documented_first_edition,
      .heads = decoder_heads(kTextTokens),
      .make = make_generation,
      .evaluate = evaluate_summaries,
      .main_score = "bleu",
      .needs = "a function with a docstring",
      .predicts_singly = true,
      .takes_beam = true,
      .predicts_plain_text = true,
      .score_file = score_summaries_file,
  };
}

TaskSpec deobfuscation_spec() {
  return {
      .name = "deobfuscate",
      .stage = Stage::kPretraining,
      .help = "has a decoder recover hidden names",
      .options = {ObfuscationOptions::declare},
      .section = {"decoder", declare_decoder},
      .refine = refine_obfuscable,
      // These would spoil the names to recover, or the parse.
      .harmful_transforms = {"hide_name", "hide_parameters", "borrow_names", "rename_variables", "mangle_identifiers",
                             "subsample_lines"},
      .heads = decoder_heads(kTextTokens),
      .make = make_generation,
      .evaluate = evaluate_deobfuscation,
      .main_score = "f1",
      .needs = "code that parses and declares a name",
      .predicts_singly = true,
      .takes_beam = true,
  };
}

}  // namespace cognate::tasks
