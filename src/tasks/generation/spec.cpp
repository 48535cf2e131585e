#include "tasks/generation/spec.h"

#include "tasks/finetune/documented.h"
#include "tasks/generation/heads.h"
#include "tasks/generation/hidden_names.h"

namespace cognate::tasks {
namespace {

class DeobfuscationHeads final : public DecoderHeads {
 public:
  DeobfuscationHeads() : DecoderHeads(kTextTokens) {}

  void describe(models::TaskShape& shape, const HeadContext& context) const override {
    DecoderHeads::describe(shape, context);
    if (context.options.own.get<ObfuscationOptions>().one_by_one) shape.heads[kOneByOneKey] = true;
  }

  void adopt(TaskOptions& options, const Options& table, const models::TaskShape& initial) const override {
    DecoderHeads::adopt(options, table, initial);
    if (!table.given("objective.one_by_one"))
      options.own.get<ObfuscationOptions>().one_by_one = initial.heads.contains(kOneByOneKey);
  }
};

}  // namespace

void ObfuscationOptions::declare(TaskOptions& options, Section section) {
  section
      .add("obfuscation", &options.own.get<ObfuscationOptions>().obfuscation,
           "The chance that a name is hidden. At least one always is.")
      .range(0, 1);
  section
      .add("one_by_one", &options.own.get<ObfuscationOptions>().one_by_one,
           "The model learns the names in any order, and is then asked for each apart. So it misses none, even in a "
           "long function. Left out, it is as in `init`.")
      .fixed();
}

std::vector<std::string_view> renaming_and_dropping_transforms() {
  return {"hide_name", "hide_parameters", "borrow_names", "rename_variables", "mangle_identifiers", "subsample_lines"};
}

TaskSpec names_spec() {
  return {
      .name = "names",
      .section = {"decoder", declare_decoder},
      .preprocess = preprocess_named,
      .preprocess_first_edition = preprocess_named_first_edition,
      .heads = std::make_shared<DecoderHeads>(kNameTokens),
      .import_heads = import_contracode_decoder,
      .make = make_generation,
      .evaluate = evaluate_names,
      .main_score = "f1",
      .scoring_requires = "a function with a name",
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
      .preprocess = preprocess_documented,
      .preprocess_first_edition = preprocess_documented_first_edition,
      .heads = std::make_shared<DecoderHeads>(kTextTokens),
      .import_heads = import_codexglue_decoder,
      .make = make_generation,
      .evaluate = evaluate_summaries,
      .main_score = "bleu",
      .scoring_requires = "a function with a docstring",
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
      .preprocess = preprocess_obfuscable,
      .harmful_transforms = renaming_and_dropping_transforms(),  // which spoil the names, or the parse
      .heads = std::make_shared<DeobfuscationHeads>(),
      .make = make_generation,
      .evaluate = evaluate_deobfuscation,
      .main_score = "f1",
      .scoring_requires = "code that parses and declares a name",
      .predicts_singly = true,
      .takes_beam = true,
  };
}

}  // namespace cognate::tasks
