// Training to translate: on parallel rows, and on the others by denoising and back-translation.

#include <ATen/ATen.h>

#include "infer/beam_search.h"
#include "infer/finite.h"
#include "models/decoders/decoder.h"
#include "models/languages.h"
#include "tasks/finetune/finetuning.h"
#include "tasks/generation/passes.h"
#include "tasks/translate/schedule.h"
#include "tasks/translate/spec.h"
#include "tokenize/split_names.h"

namespace cognate::tasks {
namespace {

/// An example's views. A parallel row has the first two. Any other has all three, and is its own target. A row in a
/// language that is not trained has two empty ones.
enum View : uint8_t { kSource, kTarget, kNoisy, kTranslated };

class Translation final : public Finetuning {
 public:
  explicit Translation(const TaskContext& given)
      : Finetuning(given),
        options_(given.options.own.get<TranslateOptions>()),
        names_(model().part<models::Decoder>().languages()),
        trained_(trained_languages(model())),
        parallel_(Schedule::parse(options_.parallel).value()),
        denoising_(Schedule::parse(options_.denoising).value()),
        back_translation_(Schedule::parse(options_.back_translation).value()) {
    if (tokenizer().normalization() == tokenize::kSplitNames)
      throw InputError(
          "translate writes code, which this tokenizer spoils; take a model or a config without data.split_names");
    if (tokenizer().roles().mask < 0 && options_.noise.word_blank > 0 && !denoising_.is_always_zero())
      throw InputError("the tokenizer has no mask piece, which denoising needs; set task.word_blank to 0");
    if (!model().part<models::Decoder>().tells_languages_apart())
      throw InputError("this decoder cannot be told which language to write; set model.language_embedding to true");
  }

  data::Example prepare(const data::Record& record, const Random& random) const override {
    data::Example example;
    const bool is_parallel = record.fields.contains("target");
    const auto [from, to] = direction_of(record);
    if (!from || !to) return {.views = {{}, {}}, .tally = {{"other language", 1}}};
    const std::string code = maybe_augmented_code(record, random, example.tally);
    add_view(example, code, random, names_[*from]);
    add_target(example,
               infer::encode_output(model(), is_parallel ? record.text("target") : code, *to, /*is_code=*/true));
    if (is_parallel) return example;
    const tokenize::Roles& roles = tokenizer().roles();
    const data::Tokens& whole = example.views[kSource];
    data::Tokens pieces(whole.begin() + std::ssize(roles.before), whole.end() - std::ssize(roles.after));
    pieces = add_noise(std::move(pieces), room(), options_.noise, tokenizer(), random.with("noise"));
    example.views.push_back(as_source(pieces, *from));
    return example;
  }

  MemoryNeeds memory_needs() const override {
    MemoryNeeds needs = writing_memory_needs(model());
    needs.per_example = static_cast<int64_t>(sizeof(int32_t)) * context().data.view_length();
    return needs;
  }

  void compute_gradients(Step& step) override {
    const at::Tensor of_parallel = step.count_all(predicted_tokens(step, /*parallel=*/true));
    const at::Tensor of_others = step.count_all(predicted_tokens(step, /*parallel=*/false));
    const auto views = [&](View view, bool parallel) {
      std::vector<data::Tokens> all;
      for (const data::Example& one : step.batch().examples)
        all.push_back(is_parallel(one) == parallel ? one.views[view] : data::Tokens());
      return all;
    };
    std::vector<Objective> objectives;
    const int64_t done = step.number() - 1;
    if (const double weight = parallel_.at(done); weight > 0)
      objectives.push_back({"parallel_", weight, of_parallel, kSource, views(kSource, true)});
    if (const double weight = denoising_.at(done); weight > 0)
      objectives.push_back({"denoising_", weight, of_others, kNoisy, views(kNoisy, false)});
    if (const double weight = back_translation_.at(done); weight > 0)
      objectives.push_back(
          {"back_translation_", weight, of_others, kTranslated, translate(step, views(kSource, false))});
    std::erase_if(objectives,
                  [](const Objective& one) { return std::ranges::all_of(one.sources, &data::Tokens::empty); });
    for (const Objective& objective : objectives) train(step, objective, &objective == &objectives.back());
  }

  bool can_score(std::span<const data::Record> records) const override { return !scorable(records).empty(); }

  Scores evaluate(std::span<const data::Record> records, const distributed::Group& group,
                  EvaluationCache& cache) const override {
    return Finetuning::evaluate(scorable(records), group, cache);
  }

  std::vector<std::string> describe(const Tally& tally) const override {
    std::vector<std::string> lines = Finetuning::describe(tally);
    lines.push_back(describe_cut_targets(model(), tally));
    if (const int64_t others = count_of(tally, "other language"); others > 0)
      lines.push_back(fmt::format("left out {} in languages that task.languages lacks", counted(others, "example")));
    return lines;
  }

 private:
  struct Objective {
    std::string prefix;
    double weight;
    at::Tensor predicted;
    View view;
    std::vector<data::Tokens> sources;  // for each example; empty for one that takes no part
  };

  static bool is_parallel(const data::Example& example) { return example.views.size() <= kNoisy; }

  static int64_t predicted_tokens(const Step& step, bool parallel) {
    int64_t count = 0;
    for (const data::Example& example : step.batch().examples) {
      if (is_parallel(example) == parallel) count += std::max<int64_t>(0, std::ssize(example.views[kTarget]) - 1);
    }
    return count;
  }

  const tokenize::Tokenizer& tokenizer() const { return model().description().tokenizer; }

  /// For the pieces of a source.
  size_t room() const {
    return context().data.view_length() - tokenizer().roles().before.size() - tokenizer().roles().after.size();
  }

  std::optional<int32_t> trained_language(std::string_view name) const {
    const std::optional<int32_t> place = models::find_language(names_, name);
    return std::ranges::count(trained_, place) > 0 ? place : std::nullopt;
  }

  /// Places among the decoder's languages; none for a language that is not trained.
  std::pair<std::optional<int32_t>, std::optional<int32_t>> direction_of(const data::Record& record) const {
    const std::string_view source = record.text("language");
    const std::string_view target = record.text("target_language");
    std::optional<int32_t> from = trained_language(source);
    if (!record.fields.contains("target")) return {from, from};
    std::optional<int32_t> to = trained_language(target);
    if ((source.empty() || target.empty()) && trained_.size() > 2) {
      throw InputError(
          "{}:{}: with over two languages, a parallel row needs `language` and `target_language`; add them",
          printable(record.file), record.line);
    }
    if (source.empty()) from = implied_source(trained_, to);
    if (target.empty()) to = implied_target(trained_, from);
    return {from, to};
  }

  /// The parallel rows that training would take.
  std::vector<data::Record> scorable(std::span<const data::Record> records) const {
    std::vector<data::Record> kept;
    for (const data::Record& record : records) {
      const auto [from, to] = direction_of(record);
      if (record.fields.contains("target") && from && to) kept.push_back(record);
    }
    return kept;
  }

  data::Tokens as_source(std::span<const int32_t> pieces, int32_t language) const {
    const tokenize::Roles& roles = tokenizer().roles();
    data::Tokens ids = roles.before;
    const auto kept = pieces.first(std::min(pieces.size(), room()));
    ids.insert(ids.end(), kept.begin(), kept.end());
    ids.insert(ids.end(), roles.after.begin(), roles.after.end());
    model().description().set_language(ids, names_[language]);
    return ids;
  }

  /// Each of the sources that is not empty, greedily, into a random other language. Waits for the device.
  std::vector<data::Tokens> translate(Step& step, std::vector<data::Tokens> sources) const {
    std::vector<size_t> chosen;
    std::vector<std::span<const int32_t>> inputs;
    std::vector<infer::Opening> openings;
    for (size_t i = 0; i < sources.size(); ++i) {
      if (sources[i].empty()) continue;
      std::vector<int32_t> others = trained_;
      std::erase(others, data::language_of(step.batch().examples[i].views[kTarget]));
      chosen.push_back(i);
      inputs.emplace_back(sources[i]);
      openings.push_back({step.random().with("language").with(step.batch().rows[i]).pick(others)});
    }
    const int64_t longest = std::min(infer::SearchSettings::of(model()).max_length, context().data.view_length());
    try {
      const auto outputs = infer::beam_search(model(), inputs, {1, 0, longest, /*limits_by_source=*/true}, openings);
      for (size_t i = 0; i < chosen.size(); ++i) sources[chosen[i]] = as_source(outputs[i].ids, openings[i].language);
    } catch (const infer::NotFinite&) {
      step.add_metric("loss", at::full({}, NAN, step.options(at::kFloat)));  // as any other overflow shows
    }
    return sources;
  }

  void train(Step& step, const Objective& objective, bool last) const {
    std::vector<std::span<const int32_t>> sources;
    std::vector<std::span<const int32_t>> targets;
    std::vector<int64_t> sizes;
    for (size_t i = 0; i < objective.sources.size(); ++i) {
      sources.emplace_back(objective.sources[i]);
      targets.emplace_back(step.batch().examples[i].views[kTarget]);
      sizes.push_back(sources.back().empty() ? 0 : writing_size(sources.back(), targets.back()));
    }
    // Each objective has dropout of its own, on both sides.
    const size_t side = 2 * size_t{objective.view};
    train_to_write(model(), step,
                   {step.micro_batches(sources, side, sizes), step.micro_batches(targets, side + 1, sizes),
                    objective.predicted, objective.weight, objective.prefix},
                   last);
  }

  const TranslateOptions& options_;
  const std::vector<std::string>& names_;  // of the decoder's languages
  std::vector<int32_t> trained_;           // places among those
  Schedule parallel_;
  Schedule denoising_;
  Schedule back_translation_;
};

}  // namespace

std::unique_ptr<Task> make_translation(const TaskContext& context) { return std::make_unique<Translation>(context); }

}  // namespace cognate::tasks
