#include "tasks/pretrain/pairs.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "augment/spans.h"
#include "base/text.h"
#include "data/sampling/for_records.h"
#include "tasks/pretrain/partner_scores.h"

namespace cognate::tasks {

augment::NamePool collect_names(const data::RecordStore& corpus, const augment::AugmentOptions& options) {
  augment::NamePool names;
  const uint64_t available = corpus.wait_for(data::ExampleOrder::kFirstWindow);
  const uint64_t lenders = std::min<uint64_t>(available, augment::NamePool::kPrograms);
  constexpr uint64_t kTogether = 100;
  for (uint64_t first = 0; first < lenders && !names.is_full(); first += kTogether) {
    std::vector<uint64_t> ids;
    for (uint64_t i = first; i < std::min(lenders, first + kTogether); ++i) ids.push_back(i * available / lenders);
    std::vector<augment::NamePool> lent(ids.size());
    data::for_records(corpus, ids, [&](size_t i, const data::Record& record) {
      if (!record.text("code").empty()) lent[i].add(record.text("code"), record.text("language"), options);
    });
    for (augment::NamePool& one : lent) {
      if (!names.is_full()) names.add(std::move(one));
    }
  }
  return names;
}

std::vector<std::string> describe_augmentation(const augment::AugmentOptions& options, const Tally& tally) {
  const std::string transforms = augment::describe_transform_counts(options, tally);
  if (count_of(tally, "augmented") == 0 || transforms.empty()) return {};
  std::vector<std::string> lines = augment::describe_unparsed(tally);
  lines.insert(lines.begin(), "transforms fired/tried: " + transforms);
  return lines;
}

Pairs::Pairs(const TaskContext& context)
    : model_(context.model),
      corpus_(context.corpus),
      mix_(context.options.own.get<PositivesOptions>()),
      neighbours_(mix_.neighbours > 0 ? std::make_unique<Neighbours>(context, mix_.mining) : nullptr),
      augment_(context.augment),
      subword_alpha_(context.data.subword_alpha),
      shuffle_(context.data.shuffle),
      names_(collect_names(context.corpus, context.augment)) {}

Pairs::Texts Pairs::pick(std::span<const std::string> variants, Random random) const {
  size_t first = random.below(variants.size());
  std::vector<size_t> others;
  for (size_t i = 0; i < variants.size(); ++i) {
    if (variants[i] != variants[first]) others.push_back(i);
  }
  size_t second = others.empty() ? first : random.pick(others);
  if (!shuffle_ && first > second) std::swap(first, second);
  return {variants[first], variants[second]};
}

Pairs::Texts Pairs::make_variants(const data::Record& record, const Random& random, Tally& tally) const {
  if (const auto variants = record.values("variants"); !variants.empty()) return pick(variants, random.with("pick"));

  const augment::Augmenter augmenter(record.text("code"), record.text("language"), augment_);
  augment::count_example(augmenter, record.text("language"), tally);
  std::vector<std::string> texts;
  for (int view = 0; view < 2; ++view) augmenter.add_variant(texts, random.with(view), names_.names(), tally);
  return {std::move(texts[0]), std::move(texts[1])};
}

Pairs::Texts Pairs::make_any(const data::Record& record, const Random& random, Tally& tally) const {
  const double draw = random.with("kind").uniform() * (mix_.spans + mix_.neighbours + mix_.variant_weight());
  const auto program_of = [&](const data::Record& one) { return random.with("program").pick(one.programs()); };
  if (draw < mix_.spans) {
    ++tally["spans"];
    return augment::cut_two_spans(program_of(record), record.text("language"), random.with("spans"));
  }
  if (draw < mix_.spans + mix_.neighbours) {
    if (const std::optional<uint64_t> other = neighbours_->pick(record.id, random.with("neighbour"))) {
      ++tally["neighbours"];
      corpus_.wait_for(*other + 1);  // after a resume, the corpus may still be on its way
      return {program_of(record), program_of(corpus_.at(*other))};
    }
    // Lengths are estimated before the first round, and a neighbour is about as long as the program itself.
    if (!neighbours_->identity_of(record.id)) return {program_of(record), program_of(record)};
  }
  return make_variants(record, random, tally);
}

data::Example Pairs::prepare(const data::Record& record, const Random& random, int64_t views) const {
  const models::Description& description = model_.description();
  data::Example example{.identity = record.programs_hash(), .views = {}, .tally = {{"pairs", 1}}};
  if (neighbours_) example.identity = neighbours_->identity_of(record.id).value_or(example.identity);
  const Texts texts = make_any(record, random, example.tally);
  if (texts[0] == texts[1]) ++example.tally["identical"];
  for (int64_t view = 0; view < views; ++view) {
    auto encoded = description.encode(texts[view], record.text("language"), description.max_length, subword_alpha_,
                                      random.with("subwords").with(view));
    if (encoded.truncated) ++example.tally["truncated"];
    example.views.push_back(std::move(encoded.ids));
  }
  return example;
}

Scores Pairs::evaluate(std::span<const data::Record> records, const distributed::Group& group,
                       EvaluationCache& cache) const {
  if (records.size() < 2) return {};
  const std::vector<std::string>& programs = cache.get("pairs", [&] {
    std::vector<std::string> texts;
    Tally unused;
    for (const data::Record& record : records) {
      std::ranges::move(make_variants(record, Random(record.programs_hash()), unused), std::back_inserter(texts));
    }
    return texts;
  });
  return score_partners(model_, programs, group, cache);
}

std::vector<std::string> Pairs::describe(const Tally& tally, int64_t views) const {
  const int64_t pairs = count_of(tally, "pairs");
  const std::string made =
      views == 1 ? counted(pairs, "example")
                 : fmt::format("{}: {} had the same text twice", counted(pairs, "pair"), count_of(tally, "identical"));
  std::vector<std::string> lines{fmt::format("{}; {} of {} views were truncated at {} tokens", made,
                                             count_of(tally, "truncated"), views * pairs,
                                             model_.description().max_length)};
  if (mix_.spans + mix_.neighbours > 0) {
    const int64_t spans = count_of(tally, "spans");
    const int64_t neighbours = count_of(tally, "neighbours");
    lines.push_back(
        fmt::format("positives: {} variants, {} spans, {} neighbours", pairs - spans - neighbours, spans, neighbours));
  }
  std::ranges::move(describe_augmentation(augment_, tally), std::back_inserter(lines));
  return lines;
}

}  // namespace cognate::tasks
