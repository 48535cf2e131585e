#include "tasks/translate/spec.h"

#include <set>

#include "data/discover/languages.h"
#include "formats/task_description.h"
#include "models/decoders/decoder.h"
#include "models/languages.h"
#include "models/xlm/xlm.h"
#include "tasks/finetune/finetuning.h"
#include "tasks/generation/heads.h"
#include "tasks/generation/spec.h"
#include "tasks/translate/schedule.h"

namespace cognate::tasks {
namespace {

constexpr int64_t kCodeTokens = 512;
constexpr const char* kTrainedKey = "trained_languages";

/// Those of `task.languages`, or else of the corpus's first examples, in the order of their names.
std::vector<std::string> languages_to_train(const TaskOptions& options, const data::RecordStore& corpus) {
  std::vector<std::string> languages;
  std::ranges::transform(options.own.get<TranslateOptions>().languages, std::back_inserter(languages),
                         usual_language_name);
  if (languages.empty()) {
    std::set<std::string> found;
    const uint64_t first =
        std::min(corpus.wait_for(data::ExampleOrder::kFirstWindow), data::ExampleOrder::kFirstWindow);
    for (uint64_t id = 0; id < first; ++id) {
      const data::Record record = corpus.at(id);
      for (const char* field : {"language", "target_language"}) found.emplace(record.text(field));
    }
    found.erase("");
    languages.assign(found.begin(), found.end());
  }
  if (languages.size() < 2) {
    throw InputError(
        "the first examples of data.train name {}, and translation takes two; set task.languages, as in [java, python]",
        languages.empty() ? "no language" : "only " + printable(languages[0]));
  }
  if (const std::string fault = models::check_languages("task.languages", languages); !fault.empty())
    throw InputError("{}", fault);
  return languages;
}

/// An XLM decoder has the languages of its encoder, if that has some. Any other gets a list of its own.
class TranslationHeads final : public DecoderHeads {
 public:
  TranslationHeads() : DecoderHeads(kCodeTokens) {}

  void describe(models::TaskShape& shape, const HeadContext& context) const override {
    DecoderHeads::describe(shape, context);
    const std::vector<std::string> wanted = languages_to_train(context.options, context.corpus);
    shape.heads[kTrainedKey] = wanted;
    if (has_languages_of_encoder(shape, context.encoder)) return;
    const std::vector<std::string> learnt = stored_languages(context.initial);
    const auto is_learnt = [&](const std::string& name) { return models::find_language(learnt, name).has_value(); };
    shape.heads["languages"] = std::ranges::all_of(wanted, is_learnt) ? learnt : wanted;
  }

  void check_stored(const formats::StoredModel& stored) const override {
    DecoderHeads::check_stored(stored);
    value_or(stored.task.heads, kTrainedKey, std::vector<std::string>());  // which throws for another type
    formats::require_task_key(
        has_languages_of_encoder(stored.task, stored.options) || !stored_languages(stored.task).empty(), "languages",
        stored.config_path);
  }

 private:
  static bool has_languages_of_encoder(const models::TaskShape& shape, const models::ModelOptions& encoder) {
    return shape.heads.at("decoder").at("kind") == "xlm" && !encoder.own.get<models::XlmOptions>().languages.empty();
  }
};

data::Items preprocess_translatable(data::Record record, data::Use use) {
  keep_first_variant(record);
  const bool is_parallel = record.fields.contains("target");
  if (!is_parallel && use == data::Use::kScoring) return {data::Skipped{"untranslated function"}};
  if (!is_parallel && use == data::Use::kTraining && record.text("language").empty())
    return {data::Broken{record.line, "the row has neither a `target` nor a `language`"}};
  if (const std::string_view named = record.text("target_language"); !named.empty())
    record.fields["target_language"] = {usual_language_name(named)};
  return {std::move(record)};
}

}  // namespace

void TranslateOptions::declare(TaskOptions& options, Section section) {
  auto& own = options.own.get<TranslateOptions>();
  section
      .add("languages", &own.languages,
           "Those to train; left out, those of the first examples. A row that names none goes from the first to the "
           "second.")
      .fixed();
  section.check({"languages"}, [&own]() -> std::string {
    if (own.languages.size() == 1) return "task.languages has one language; give two or more";
    return models::check_languages("task.languages", own.languages);
  });
  const auto add_weight = [&](const std::string& key, std::vector<std::string>& points, const char* help) {
    section.add(key, &points, help);
    section.check({key}, [key, &points]() -> std::string {
      if (Schedule::parse(points)) return "";
      return fmt::format(
          "task.{} takes a weight of 0 or more, or a list of STEP:WEIGHT with rising steps; try [0:1, 1000:0.1]", key);
    });
  };
  add_weight("parallel", own.parallel,
             "The weight of the loss on rows with a `target`. With a list of `STEP:WEIGHT`, it changes in a line "
             "between those steps.");
  add_weight("denoising", own.denoising, "The same for restoring the other rows from a damaged copy.");
  add_weight("back_translation", own.back_translation, "The same for restoring them from the model's own translation.");
  own.noise.declare(section);
}

std::string usual_language_name(std::string_view name) {
  const std::string_view usual = data::language_by_name(name);
  return std::string(usual.empty() ? name : usual);
}

std::vector<int32_t> trained_languages(const models::Model& model) {
  const std::vector<std::string>& known = model.part<models::Decoder>().languages();
  std::vector<int32_t> places;
  for (const std::string& name : value_or(model.description().task.heads, kTrainedKey, known)) {
    const std::optional<int32_t> place = models::find_language(known, name);
    if (!place) {
      throw InputError("the model does not know {}; set task.languages to some of {}", printable(name),
                       printable(list_alternatives(known)));
    }
    if (std::ranges::count(places, *place) == 0) places.push_back(*place);
  }
  if (places.size() < 2)
    throw InputError(
        "translation takes two languages, and this model has one; set task.languages to two that it knows");
  return places;
}

int32_t implied_source(std::span<const int32_t> trained, std::optional<int32_t> target) {
  return trained[target == trained[0] ? 1 : 0];
}

int32_t implied_target(std::span<const int32_t> trained, std::optional<int32_t> source) {
  return trained[source == trained[1] ? 0 : 1];
}

TaskSpec translation_spec() {
  return {
      .name = "translate",
      .options = {TranslateOptions::declare},
      .section = {"decoder", declare_decoder},
      .layout = data::Layout::kTranslations,
      .columns = {{.name = "target", .keys = {"target", "translation"}}, {"target_language", {"target_language"}}},
      .preprocess = preprocess_translatable,
      .shuffles_whole_corpus = true,
      // After these, a variant would no longer have its row's translation.
      .harmful_transforms = renaming_and_dropping_transforms(),
      .heads = std::make_shared<TranslationHeads>(),
      .import_heads = import_codegen_decoder,
      .make = make_translation,
      .evaluate = evaluate_translations,
      .main_score = "bleu",
      .scoring_requires = "a row with its translation in `target`",
      .predicts_singly = true,
      .takes_beam = true,
      .takes_languages = true,
  };
}

}  // namespace cognate::tasks
