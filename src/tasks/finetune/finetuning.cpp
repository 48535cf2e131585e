#include "tasks/finetune/finetuning.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include "tasks/pretrain/pairs.h"

namespace cognate::tasks {

void RankingOptions::declare(TaskOptions& options, Section section) {
  section
      .add("temperature", &options.own.get<RankingOptions>().temperature,
           "Divides the cosine similarities before the softmax.")
      .range(0)
      .above_least();
}

Finetuning::Finetuning(const TaskContext& context) : context_(context), spec_(context.options.spec()) {
  if (context.options.augment > 0 && spec_.only_transform.empty())
    names_ = collect_names(context.corpus, context.augment);
}

nn::NamedTensors Finetuning::trained_parameters() const {
  const std::vector<at::Tensor> frozen =
      context_.options.freeze_encoder ? model().encoder_bodies() : std::vector<at::Tensor>();
  nn::NamedTensors trained;
  const auto add = [&](const nn::Module& module, const std::string& prefix) {
    for (const nn::NamedTensor& parameter : module.named_parameters()) {
      if (std::ranges::any_of(frozen, [&](const at::Tensor& one) { return one.is_same(parameter.tensor); })) continue;
      trained.push_back({prefix + parameter.name, parameter.tensor});
    }
  };
  add(encoder(), "");
  for (const auto& [name, module] : model().modules()) {
    if (name != models::kMainModule) add(*module, name + ".");
  }
  return trained;
}

Scores Finetuning::evaluate(std::span<const data::Record> records, const distributed::Group& group,
                            EvaluationCache& cache) const {
  Tally unused;
  Evaluation evaluation{model(), records, group, unused, cache};
  evaluation.grammars = context_.augment.grammars;
  evaluation.uses_prompts = !context_.data.is_first_edition();
  return records.empty() ? Scores() : spec_.evaluate(evaluation);
}

std::vector<std::string> Finetuning::describe(const Tally& tally) const {
  std::vector<std::string> lines = describe_augmentation(context_.augment, tally);
  lines.insert(lines.begin(), fmt::format("{} of {} inputs were truncated at {} tokens", count_of(tally, "truncated"),
                                          count_of(tally, "inputs"), context_.data.view_length()));
  return lines;
}

std::string Finetuning::maybe_augmented_code(const data::Record& record, const Random& random, Tally& tally) const {
  if (!random.with("augment").chance(context_.options.augment.value_or(0))) return std::string(record.text("code"));
  const augment::Augmenter augmenter(record.text("code"), record.text("language"), context_.augment);
  augment::count_example(augmenter, record.text("language"), tally);
  std::vector<std::string> texts;
  augmenter.add_variant(texts, random, names_.names(), tally);
  return std::move(texts[0]);
}

void Finetuning::add_view(data::Example& example, std::string_view text, const Random& random,
                          std::string_view language) const {
  const models::Description& description = model().description();
  auto encoded = description.encode(text, language, context_.data.view_length(), context_.data.subword_alpha,
                                    random.with("subwords").with(example.views.size()));
  ++example.tally["inputs"];
  if (encoded.truncated) ++example.tally["truncated"];
  example.views.push_back(std::move(encoded.ids));
}

void keep_first_variant(data::Record& record) {
  if (auto variants = record.fields.extract("variants")) record.fields["code"] = {std::move(variants.mapped().front())};
}

}  // namespace cognate::tasks
